#include "kernels/pattern.h"

#include <string.h>

uint32_t pattern_draw(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(*state >> 32);
}

size_t pattern_period(size_t n) {
    return n < PATTERN_PERIOD ? n : PATTERN_PERIOD;
}

void pattern_spread(void *array, size_t bytes, size_t period_bytes) {
    for (size_t i = period_bytes; i < bytes; i += period_bytes)
        memcpy((char *)array + i, array, bytes - i < period_bytes ? bytes - i : period_bytes);
}

void pattern_fill(float *values, size_t n, unsigned seed) {
    uint64_t state = seed;
    for (size_t i = 0; i < pattern_period(n); i++) {
        int value = (int)(pattern_draw(&state) >> 29) - 4;
        values[i] = (float)(value + (value >= 0));
    }
    pattern_spread(values, n * sizeof *values, PATTERN_PERIOD * sizeof *values);
}

bool pattern_repeats(const float *values, size_t n, const float *period) {
    for (size_t i = 0; i < n; i += PATTERN_PERIOD)
        if (memcmp(values + i, period, pattern_period(n - i) * sizeof *values) != 0)
            return false;
    return true;
}
