#include "kernels/saxpy/saxpy.h"

#include <immintrin.h>

void saxpy_avx2(size_t n, float a, const float *restrict x, float *restrict y) {
    const __m256 factor = _mm256_set1_ps(a);
    for (; n >= 32; n -= 32, x += 32, y += 32) {
#pragma GCC unroll 4
        for (int i = 0; i < 32; i += 8)
            _mm256_storeu_ps(y + i, _mm256_fmadd_ps(factor, _mm256_loadu_ps(x + i), _mm256_loadu_ps(y + i)));
    }
    for (; n >= 8; n -= 8, x += 8, y += 8)
        _mm256_storeu_ps(y, _mm256_fmadd_ps(factor, _mm256_loadu_ps(x), _mm256_loadu_ps(y)));
    for (size_t i = 0; i < n; i++)
        y[i] += a * x[i];
}
