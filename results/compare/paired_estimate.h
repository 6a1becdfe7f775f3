/* A pair is one fresh process of each build, which take short turns on one CPU, so that whatever disturbs the core
 * disturbs both alike. Each pair gives one ratio, and the pairs of a stage give an estimate with its verdict. */
#ifndef PERCYCLE_RESULTS_COMPARE_PAIRED_ESTIMATE_H
#define PERCYCLE_RESULTS_COMPARE_PAIRED_ESTIMATE_H

#include "results/compare/comparison.h"

/* The logarithms of pairs' ratios deviate by this much on a bad day. It stands in where pairs are too few for ranks. */
#define PERCYCLE_ASSUMED_DEVIATION 0.04

enum side { SIDE_OLD, SIDE_NEW, SIDES };

/* These are one side's cycles or times per call, in one pair. */
struct turn_figures {
    struct numbers turns;   /* a typical figure for each */
    struct numbers batches; /* every one that was counted, with what noise and rare costs have added */
};

/* A series has one figure from each pair. */
struct ratio_series {
    struct numbers logs; /* of new over old */
    struct numbers values[SIDES];
};

/* Typical figures leave out noise, and with it a cost that only a few calls pay. Means hold both. */
struct metric_samples {
    struct ratio_series typical, mean;
};

struct paired_estimate {
    double old_value, ratio;
    struct interval interval;
    enum verdict verdict;
    double mean_ratio; /* unless `is_of_means` */
    bool means_stray;  /* the means' ratio lies well away from the typical one, if only by noise */
    bool is_of_means;  /* it is no noise, so they have decided */
};

/* Adds one pair, of which each side has had at least `turns` turns. */
void percycle_metric_samples_add(struct metric_samples *samples, const struct turn_figures sides[static SIDES],
                                 size_t turns, struct arena *arena);

/* Returns the ratio of new over old, with an interval that misses with chance `risk`. If that is 0 there is no interval
 * and no verdict. */
struct paired_estimate percycle_estimate_ratio(const struct metric_samples *samples, double risk, double threshold);

#endif
