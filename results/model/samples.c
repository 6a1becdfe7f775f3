#include "results/model/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void percycle_sort(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
}

/* Returns a copy for the caller to free, or NULL if there are no values or no memory. */
static double *sorted_copy(const double *values, size_t count) {
    double *copy = count ? malloc(count * sizeof *copy) : NULL;
    if (copy)
        percycle_sort(memcpy(copy, values, count * sizeof *copy), count);
    return copy;
}

double percycle_sorted_quantile(const double *sorted, size_t count, double share) {
    if (count == 0)
        return NAN;
    double position = share * (double)(count - 1), between = position - floor(position);
    size_t below = (size_t)position;
    return below + 1 >= count ? sorted[count - 1] : sorted[below] * (1 - between) + sorted[below + 1] * between;
}

double percycle_quantile(const double *values, size_t count, double share) {
    double *sorted = sorted_copy(values, count);
    double quantile = sorted ? percycle_sorted_quantile(sorted, count, share) : NAN;
    free(sorted);
    return quantile;
}

double percycle_median(const double *values, size_t count) {
    return percycle_quantile(values, count, 0.5);
}

double percycle_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / (double)count : NAN;
}

double percycle_middle_mean(const double *values, size_t count) {
    double *sorted = sorted_copy(values, count), sum = 0;
    size_t outside = (count + 1) / 4;
    for (size_t i = outside; sorted && i < count - outside; i++)
        sum += sorted[i];
    double mean = sorted ? sum / (double)(count - 2 * outside) : NAN;
    free(sorted);
    return mean;
}

double percycle_spread(const double *values, size_t count) {
    double *sorted = count > 1 ? sorted_copy(values, count) : NULL;
    if (!sorted)
        return NAN;
    double median = percycle_sorted_quantile(sorted, count, 0.5);
    double range = sorted[count - 1 - count / 10] - sorted[count / 10];
    free(sorted);
    return median > 0 ? range / 2 / median : NAN;
}
