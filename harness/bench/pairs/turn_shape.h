/* When a worker gets the CPU back, the other side has had the caches and the branch predictor, so its first batches
 * may be slower than in a plain run. That would dilute a change, or hide one in how much memory the kernel uses. How
 * many batches it takes differs from none to dozens, so it is measured, and the larger number holds for both sides. */
#ifndef PERCYCLE_HARNESS_BENCH_PAIRS_TURN_SHAPE_H
#define PERCYCLE_HARNESS_BENCH_PAIRS_TURN_SHAPE_H

#include "results/statistics/paired_estimate.h"

enum { MOST_TURN_BATCHES = 129, PROBING_TURNS = 4 };

/* It starts as zeros. */
struct turn_shape {
    size_t cold_batches;                             /* at the start of a turn, which are not typical */
    struct numbers ratios[SIDES][MOST_TURN_BATCHES]; /* of each place in a turn, over that turn's last batch */
};

/* Returns how many batches a turn needs to show where they level out, if each takes `batch_ns`. PROBING_TURNS of them
 * come before a case's first pair, and do not count. It returns 0 if the pairs' own turns will show that. */
size_t percycle_turn_shape_probe(double batch_ns, bool fits_own_cache);

/* Returns how many batches the next pair's turns have, if each takes `batch_ns`. At least half of them are typical. */
size_t percycle_turn_shape_batches(const struct turn_shape *shape, double batch_ns);

/* Learns from the times of both sides' batches, which came in turns of `turn_batches`. */
void percycle_turn_shape_learn(struct turn_shape *shape, const struct numbers times[static SIDES], size_t turn_batches,
                               struct arena *arena);

/* Returns the figures of one side's batches, without what the cold ones add. */
struct turn_figures percycle_turn_shape_figures(const struct turn_shape *shape, enum side side,
                                                const struct numbers *batches, size_t turn_batches,
                                                struct arena *arena);

#endif
