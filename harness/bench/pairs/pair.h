/* This runs one pair: it starts a fresh worker of each side, gives them their turns, and ends them. */
#ifndef PERCYCLE_HARNESS_BENCH_PAIRS_PAIR_H
#define PERCYCLE_HARNESS_BENCH_PAIRS_PAIR_H

#include "harness/bench/driver/pass_predictor.h"
#include "harness/bench/driver/passes.h"
#include "harness/bench/pairs/turn_shape.h"

/* This is one case in two builds, or two cases of one. A side that lacks its case has no row. */
struct case_pair {
    const char *id; /* the case's, behind its binary's name where two binaries have that case */
    struct case_run runs[SIDES];
    /* Two cases of one build may differ a thousandfold, so the faster makes a whole multiple of the other's calls. They
     * have had their other passes already. */
    bool are_variants;
    /* If there is one, this sees both workers after their first turns, and returns whether the case may go on. */
    bool (*check_workers)(const struct session *old, const struct session *new);
    uint64_t pass_steps; /* that the other passes have made on each side */
    struct turn_shape shape;
    struct predictor_trials trials[SIDES];
    struct numbers quiet_cycles, quiet_ns; /* of the old side, from each pair that found the core quiet */
    double call_ns[SIDES];                 /* in the latest pair */
    double horizon_share;     /* that its long pairs have reached; below 1 where preparing a call takes long */
    bool has_stalled;         /* while its workers passed the CPU to each other */
    double quickest_start_ns; /* of a pair */
};

/* Returns the figures of the pair. A side that fails or is skipped says so in its row. */
struct pair_outcome percycle_pair_run(struct run_env *env, struct case_pair *each, const struct pair_request *request);

#endif
