#include "kernels/dot/dot.h"

#include <immintrin.h>

/* Two loads feed each FMA, so at most one starts a cycle. Eight sums cover its latency twice over. */
enum { SUMS = 8, LANES = 8, STEP = SUMS * LANES };

float dot_avx2(size_t n, const float *x, const float *y) {
    __m256 sums[SUMS] = {0};
    for (; n >= STEP; n -= STEP, x += STEP, y += STEP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < SUMS; i++)
            sums[i] = _mm256_fmadd_ps(_mm256_loadu_ps(x + i * LANES), _mm256_loadu_ps(y + i * LANES), sums[i]);
    }
    __m256 all = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    for (; n >= LANES; n -= LANES, x += LANES, y += LANES)
        all = _mm256_fmadd_ps(_mm256_loadu_ps(x), _mm256_loadu_ps(y), all);
    __m128 four = _mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1);
    float sum = (four[0] + four[1]) + (four[2] + four[3]);
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}
