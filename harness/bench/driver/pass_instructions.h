/* This pass gives exact instructions per call with no PMU. The worker runs under Valgrind, which counts only the loop.
 */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PASS_INSTRUCTIONS_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PASS_INSTRUCTIONS_H

#include "harness/bench/driver/session.h"

/* Returns whether Valgrind is there, and the options make sense with it. */
bool percycle_instructions_pass_check(const struct run_options *options, struct problem *problem);

/* Fills in the case's row, unless it is skipped already. Its program's path must be a real one, since Valgrind opens
 * it. It counts `calls_per_batch` calls, and chooses that number if it is 0 or would take too long. */
void percycle_instructions_pass_run(struct run_env *env, struct case_run *run);

/* Says in the context that there are no cycles, and why. */
void percycle_instructions_pass_describe(struct result *result);

#endif
