/* The schedule runs cases round by round, interleaved, within their budgets. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_SCHEDULE_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_SCHEDULE_H

#include "harness/bench/driver/session.h"

/* A bench binary gives a case this long, unless --budget says otherwise. */
#define PERCYCLE_BUDGET_NS 260e6

/* Adds a row for every case to `result`. */
void percycle_schedule_measure_cases(struct run_env *env, const struct program *program, const struct cases *cases,
                                     struct result *result);

/* Fills in a live case's row from a single short round. */
void percycle_schedule_measure_once(struct run_env *env, struct case_run *run);

#endif
