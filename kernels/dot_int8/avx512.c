#include "kernels/vector/avx512.h"

/* As in avx2.c. AVX-512 has no instruction to copy a sign, so y is negated under a mask. */
INLINE words add_products(words sums, const int8_t *x, const int8_t *y) {
    __m512i left = (__m512i)load(x), right = (__m512i)load(y);
    right = _mm512_mask_sub_epi8(right, _mm512_movepi8_mask(left), _mm512_setzero_si512(), right);
    return sums + (words)_mm512_madd_epi16(_mm512_maddubs_epi16(_mm512_abs_epi8(left), right), _mm512_set1_epi16(1));
}

#include "kernels/dot_int8/body.h"
