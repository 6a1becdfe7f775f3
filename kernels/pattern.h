/* Test data on which float arithmetic is exact, so that a variant must match its reference to the bit. */
#ifndef KERNELS_PATTERN_H
#define KERNELS_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A prime, so that no vector width or unrolling lines up with it. */
enum { PATTERN_PERIOD = 4099 };

/* The next number of a fixed random sequence. */
uint32_t pattern_draw(uint64_t *state);

/* That period, or `n` if that is less. */
size_t pattern_period(size_t n);

/* Repeats the start of `array` over the rest. */
void pattern_spread(void *array, size_t bytes, size_t period_bytes);

/* Whole numbers from -4 to 4, never 0, which repeat with that period. */
void pattern_fill(float *values, size_t n, unsigned seed);

/* Whether `values` repeats `period`, of PATTERN_PERIOD floats or `n` if that is fewer, to the bit. */
bool pattern_repeats(const float *values, size_t n, const float *period);

#endif
