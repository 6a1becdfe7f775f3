/* From the pairs of one stage to a ratio and its verdict. */
#ifndef PERCYCLE_RESULTS_COMPARE_PAIRED_ESTIMATE_H
#define PERCYCLE_RESULTS_COMPARE_PAIRED_ESTIMATE_H

#include "harness/ab/pair.h"
#include "results/compare/comparison.h"

/* Between the logarithms of pairs' ratios, on a bad day. It stands in where there are too few pairs for ranks. */
#define PERCYCLE_ASSUMED_DEVIATION 0.04

struct finding {
    double old_value, ratio;
    struct interval interval;
    enum verdict verdict;
    double mean_ratio; /* unless `is_of_means` */
    bool means_stray;  /* the means' ratio lies well away from the typical one, if only by noise */
    bool is_of_means;  /* it is no noise, so they have decided */
};

struct finding percycle_weigh(const struct testimony *testimony, double risk, double threshold);

#endif
