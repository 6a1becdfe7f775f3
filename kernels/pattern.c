#include "kernels/pattern.h"

#include <stdint.h>
#include <string.h>

void pattern_fill(float *values, size_t n, unsigned seed) {
    uint64_t state = seed;
    for (size_t i = 0; i < n && i < PATTERN_PERIOD; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        int value = (int)(state >> 61) - 4;
        values[i] = (float)(value + (value >= 0));
    }
    for (size_t i = PATTERN_PERIOD; i < n; i += PATTERN_PERIOD)
        memcpy(values + i, values, (n - i < PATTERN_PERIOD ? n - i : PATTERN_PERIOD) * sizeof *values);
}

bool pattern_repeats(const float *values, size_t n, const float *period) {
    for (size_t i = 0; i < n; i += PATTERN_PERIOD)
        if (memcmp(values + i, period, (n - i < PATTERN_PERIOD ? n - i : PATTERN_PERIOD) * sizeof *values) != 0)
            return false;
    return true;
}
