/* A pair is one fresh worker of each build, taking short turns on one CPU. Whatever disturbs the core then disturbs
 * both alike, so a pair needs no quiet. It gives one ratio. */
#ifndef PERCYCLE_HARNESS_AB_PAIR_H
#define PERCYCLE_HARNESS_AB_PAIR_H

#include "harness/ab/builds.h"
#include "harness/bench/driver/pass_regions.h"

/* One figure from each pair. */
struct series {
    struct numbers logs; /* of new over old */
    struct numbers values[SIDES];
};

/* Typical figures shrug off noise, and with it a cost that only a few calls pay. Means hold both. */
struct testimony {
    struct series typical, mean;
};

/* What the pairs of one stage have shown. */
struct evidence {
    size_t pairs;
    struct testimony cycles, ns;
};

/* One case, in both builds. A side that lacks it has no row. */
struct duel {
    struct case_run runs[SIDES];
    struct child_passes children[SIDES];
    uint64_t child_steps;
    struct evidence evidence;
    size_t pairs_run;
    struct numbers pair_times; /* in ns of wall time, as are the next two */
    double spent_ns, quickest_start_ns;
};

/* Whether both sides have the case, and it has neither failed nor been skipped. */
bool percycle_duel_is_alive(const struct duel *duel);

/* Adds one pair to the evidence, unless a side fails or is skipped. */
void percycle_run_pair(struct run_env *env, struct duel *duel);

#endif
