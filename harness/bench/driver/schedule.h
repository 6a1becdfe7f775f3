/* Runs cases round by round, interleaved, within their budgets. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_SCHEDULE_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_SCHEDULE_H

#include "harness/bench/driver/session.h"

/* Adds a row for every case to `result`. */
void percycle_measure_cases(struct venue *venue, const struct program *program, const struct cases *cases,
                            struct result *result);

/* Fills in a live case's row from a single short round. */
void percycle_measure_once(struct venue *venue, struct case_run *run);

/* Gives the case a row named `id`, which says so if the case cannot run at this venue. False without memory. */
bool percycle_begin_case(struct case_run *run, const struct venue *venue, const struct program *program,
                         const struct bench_case *spec, const char *id, struct result *result);

#endif
