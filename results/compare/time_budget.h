/* This shares a run's time among the cases that need confirming. The pairs that confirm are fresh, so their number may
 * follow from anything that screening has shown without making an interval too narrow. */
#ifndef PERCYCLE_RESULTS_COMPARE_TIME_BUDGET_H
#define PERCYCLE_RESULTS_COMPARE_TIME_BUDGET_H

#include <stddef.h>

struct need {
    double pair_ns;
    double deviation; /* between the logarithms of its pairs' ratios */
    size_t fewest_pairs;
    double most_ns;
    double granted_ns; /* the outcome */
};

/* Grants each case the time that brings its standard error down to `error`. If `pool_ns` is too little for that, the
 * cases share it so that their errors are alike. Each gets its fewest pairs in any event. */
void percycle_time_budget_share(struct need *needs, size_t count, double error, double pool_ns);

#endif
