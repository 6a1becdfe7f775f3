/* The including file defines add_products(sums, x, y), for one vector of each array. */
#include "kernels/dot_int8/dot_int8.h"

enum { SUMS = 4, STEP = SUMS * VECTOR_BYTES };

int32_t VARIANT(dot_int8)(size_t n, const int8_t *x, const int8_t *y) {
    words sums[SUMS] = {0};
    for (; n >= STEP; n -= STEP, x += STEP, y += STEP) {
        UNROLLED
        for (size_t i = 0; i < SUMS; i++)
            sums[i] = add_products(sums[i], x + i * VECTOR_BYTES, y + i * VECTOR_BYTES);
    }
    words all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; n >= VECTOR_BYTES; n -= VECTOR_BYTES, x += VECTOR_BYTES, y += VECTOR_BYTES)
        all = add_products(all, x, y);
    return (int32_t)(sum_of_words(all) + (n ? (uint32_t)dot_int8_reference(n, x, y) : 0));
}
