#include "kernels/dot/dot.h"

#include <arm_neon.h>

enum { SUMS = 8, LANES = 4, STEP = SUMS * LANES };

float dot_neon(size_t n, const float *x, const float *y) {
    float32x4_t sums[SUMS] = {0};
    for (; n >= STEP; n -= STEP, x += STEP, y += STEP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < SUMS; i++)
            sums[i] = vfmaq_f32(sums[i], vld1q_f32(x + i * LANES), vld1q_f32(y + i * LANES));
    }
    float sum = vaddvq_f32(((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7])));
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}
