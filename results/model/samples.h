/* Pure functions of samples. Each gives NaN for too few. */
#ifndef PERCYCLE_RESULTS_MODEL_SAMPLES_H
#define PERCYCLE_RESULTS_MODEL_SAMPLES_H

#include <stddef.h>

void percycle_sort(double *values, size_t count);

/* Interpolates between neighbours. `sorted` is in rising order. */
double percycle_sorted_quantile(const double *sorted, size_t count, double share);

/* These leave `values` in their order. */
double percycle_quantile(const double *values, size_t count, double share);
double percycle_median(const double *values, size_t count);

/* The mean of the middle half: as deaf to outliers as the median, and steadier. */
double percycle_middle_mean(const double *values, size_t count);

/* Half the range of the samples, less the outer tenth at each end, as a share of the median. Unlike the median
 * deviation, it shows a kernel that is slow in only a few processes; unlike the standard deviation, it forgives one. */
double percycle_spread(const double *values, size_t count);

#endif
