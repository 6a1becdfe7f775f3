#include "kernels/vector/avx2.h"

/* The byte multiplier takes one side unsigned, so the sign of x moves over to y. */
INLINE words add_products(words sums, const int8_t *x, const int8_t *y) {
    __m256i left = (__m256i)load(x), right = (__m256i)load(y);
    __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(left), _mm256_sign_epi8(right, left));
    return sums + (words)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

#include "kernels/dot_int8/body.h"
