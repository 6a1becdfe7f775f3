/* This runs one pair: it starts a fresh worker of each build, gives them their turns, and ends them. */
#ifndef PERCYCLE_HARNESS_AB_PAIR_H
#define PERCYCLE_HARNESS_AB_PAIR_H

#include "harness/ab/builds.h"
#include "harness/ab/turn_shape.h"
#include "harness/bench/driver/passes.h"
#include "results/compare/paired_runs.h"

/* This is one case in both builds. A side that lacks it has no row. */
struct ab_case {
    const char *id; /* the case's, behind its binary's name where two binaries have that case */
    struct case_run runs[SIDES];
    uint64_t pass_steps; /* that the other passes have made on each side */
    struct turn_shape shape;
    double fastest_call_ns;   /* of either side, in any pair */
    double quickest_start_ns; /* of a pair */
};

/* Returns the figures of the pair. A side that fails or is skipped says so in its row. */
struct pair_outcome percycle_pair_run(struct run_env *env, struct ab_case *each, const struct pair_request *request);

#endif
