/* Runs two builds against each other, and judges every case. */
#ifndef PERCYCLE_HARNESS_AB_AB_RUN_H
#define PERCYCLE_HARNESS_AB_AB_RUN_H

#include "harness/ab/builds.h"
#include "harness/bench/driver/run_env.h"
#include "results/compare/comparison.h"

#define PERCYCLE_AB_BUDGET_NS 900e6

/* Fills in a result for each side, and the comparison of the two. */
void percycle_hold_contest(struct run_env *env, const struct build builds[static SIDES],
                           struct result *const results[static SIDES], struct comparison *comparison);

#endif
