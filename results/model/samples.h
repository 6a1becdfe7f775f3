/* Pure functions of samples. Each returns NaN for too few. */
#ifndef PERCYCLE_RESULTS_MODEL_SAMPLES_H
#define PERCYCLE_RESULTS_MODEL_SAMPLES_H

#include <stddef.h>

/* Sorts the values in rising order. */
void percycle_sort(double *values, size_t count);

/* Returns a quantile of values that are in rising order. It interpolates between neighbours. */
double percycle_sorted_quantile(const double *sorted, size_t count, double share);

/* Returns a quantile of values in any order. It and the functions below leave them in that order. */
double percycle_quantile(const double *values, size_t count, double share);

/* Returns the median. */
double percycle_median(const double *values, size_t count);

/* Returns the plain mean. */
double percycle_mean(const double *values, size_t count);

/* Returns the mean of the middle half, which resists outliers as the median does, and varies less. */
double percycle_middle_mean(const double *values, size_t count);

/* Returns half the range of the samples, less the outer tenth at each end, as a share of the median. Unlike the median
 * deviation, it shows a kernel that is slow in only a few processes. Unlike the standard deviation, it ignores a single
 * outlier. */
double percycle_spread(const double *values, size_t count);

#endif
