/* Test data on which float arithmetic is exact, so that a variant must match its reference to the bit. */
#ifndef KERNELS_PATTERN_H
#define KERNELS_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

/* A prime, so that no vector width or unrolling lines up with it. */
enum { PATTERN_PERIOD = 4099 };

/* Whole numbers from -4 to 4, never 0, which repeat with that period. */
void pattern_fill(float *values, size_t n, unsigned seed);

/* Whether `values` repeats `period`, of PATTERN_PERIOD floats or `n` if that is fewer, to the bit. */
bool pattern_repeats(const float *values, size_t n, const float *period);

#endif
