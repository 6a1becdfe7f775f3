/* Runs cases round by round, interleaved, within their budgets. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_SCHEDULE_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_SCHEDULE_H

#include "harness/bench/driver/session.h"

/* Adds a row for every case to `result`. */
void percycle_schedule_measure_cases(struct run_env *env, const struct program *program, const struct cases *cases,
                                     struct result *result);

/* Fills in a live case's row from a single short round. */
void percycle_schedule_measure_once(struct run_env *env, struct case_run *run);

/* Gives the case a row named `id`, which says so if the case cannot run at this env. False without memory. */
bool percycle_case_begin(struct case_run *run, const struct run_env *env, const struct program *program,
                         const struct bench_case *spec, const char *id, struct result *result);

#endif
