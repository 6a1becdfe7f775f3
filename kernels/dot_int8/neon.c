#include "kernels/vector/neon.h"

INLINE words add_products(words sums, const int8_t *x, const int8_t *y) {
    int8x16_t left = vld1q_s8(x), right = vld1q_s8(y);
    int16x8_t pairs = vmlal_high_s8(vmull_s8(vget_low_s8(left), vget_low_s8(right)), left, right);
    return (words)vpadalq_s16((int32x4_t)sums, pairs);
}

#include "kernels/dot_int8/body.h"
