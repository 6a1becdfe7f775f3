/* This measures a case against its baseline in pairs, since two rows that were timed apart differ by their noise. */
#ifndef PERCYCLE_HARNESS_BENCH_PAIRS_BASELINE_H
#define PERCYCLE_HARNESS_BENCH_PAIRS_BASELINE_H

#include "harness/bench/driver/case_run.h"

/* Gives a ratio to each measured row of `result` whose case has a baseline. */
void percycle_baseline_measure_cases(struct run_env *env, const struct program *program, const struct cases *cases,
                                     struct result *result);

#endif
