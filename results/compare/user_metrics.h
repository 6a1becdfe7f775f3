/* The figures that a benchmark records with percycle_metric() are compared beside its time. */
#ifndef PERCYCLE_RESULTS_COMPARE_USER_METRICS_H
#define PERCYCLE_RESULTS_COMPARE_USER_METRICS_H

#include "results/compare/comparison.h"

struct metric_gate {
    const char *name;
    bool is_higher_better;
    double threshold; /* NaN for the comparison's own */
};

struct metric_gates {
    struct metric_gate *items;
    size_t count;
};

/* Gives each change the metrics that moved, and those of `gates` that got worse or were lost. */
void percycle_user_metrics_compare(struct comparison *comparison, const struct metric_gates *gates);

/* Returns the first of the gates whose metric is in no row of either side, or NULL. */
const struct metric_gate *percycle_user_metrics_find_unknown(const struct comparison *comparison,
                                                             const struct metric_gates *gates);

#endif
