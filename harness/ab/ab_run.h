/* This runs two builds against each other: it gives the policy in results/compare/ real pairs, and fills in the rows.
 */
#ifndef PERCYCLE_HARNESS_AB_AB_RUN_H
#define PERCYCLE_HARNESS_AB_AB_RUN_H

#include "harness/ab/builds.h"
#include "harness/bench/driver/run_env.h"
#include "results/compare/comparison.h"

/* Fills in a result for each side, and the comparison of the two. */
void percycle_ab_run(struct run_env *env, const struct build builds[static SIDES],
                     struct result *const results[static SIDES], struct comparison *comparison);

#endif
