#include "kernels/copy/copy.h"

#include <immintrin.h>

void copy_avx2(size_t n, const float *restrict from, float *restrict to) {
    for (; n >= 32; n -= 32, from += 32, to += 32) {
#pragma GCC unroll 4
        for (int i = 0; i < 32; i += 8)
            _mm256_storeu_ps(to + i, _mm256_loadu_ps(from + i));
    }
    for (size_t i = 0; i < n; i++)
        to[i] = from[i];
}
