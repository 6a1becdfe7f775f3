#include "kernels/gpu/gpu.h"

#include <math.h>

static uint32_t scramble(size_t index, uint32_t seed) {
    return ((uint32_t)index + seed * 0x10001) * 0x9e3779b1;
}

/* Whole numbers below 2^11, so that a triad with a small whole scale is exact with or without a fused multiply. */
void gpu_fill_floats(size_t n, float *values, uint32_t seed) {
    for (size_t i = 0; i < n; i++)
        values[i] = (float)(1 + (scramble(i, seed) >> 22));
}

void gpu_fill_integers(size_t n, uint32_t *values, uint32_t seed) {
    for (size_t i = 0; i < n; i++)
        values[i] = scramble(i, seed) >> 7;
}

bool gpu_triad_is_right(size_t n, const float *a, const float *b, const float *c, float scale) {
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i] + scale * c[i])
            return false;
    return true;
}

static float fma_peak_reference(size_t start, float factor, float term, uint32_t laps) {
    float chains[GPU_FMA_CHAINS];
    for (size_t chain = 0; chain < GPU_FMA_CHAINS; chain++)
        chains[chain] = (float)(start + chain);
    for (size_t step = 0; step < (size_t)laps * GPU_FMA_STEPS; step++)
        for (size_t chain = 0; chain < GPU_FMA_CHAINS; chain++)
            chains[chain] = fmaf(term + (float)(start + chain) * 0x1p-10F, factor, chains[chain]);
    for (size_t half = GPU_FMA_CHAINS / 2; half > 0; half /= 2)
        for (size_t chain = 0; chain < half; chain++)
            chains[chain] += chains[chain + half];
    return chains[0];
}

bool gpu_fma_peak_is_right(size_t items, const float *out, float factor, float term, uint32_t laps) {
    for (size_t start = 0; start < GPU_FMA_STARTS; start++) {
        float expected = fma_peak_reference(start, factor, term, laps);
        for (size_t i = start; i < items; i += GPU_FMA_STARTS)
            if (out[i] != expected)
                return false;
    }
    return true;
}

bool gpu_reduce_is_right(size_t groups, const uint32_t *sums, size_t n, const uint32_t *values) {
    for (size_t group = 0; group < groups; group++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < n / groups; i++)
            sum += values[group * (n / groups) + i];
        if (sums[group] != sum)
            return false;
    }
    return true;
}
