#include "kernels/saxpy/saxpy.h"

#include <arm_neon.h>

void saxpy_neon(size_t n, float a, const float *restrict x, float *restrict y) {
    for (; n >= 16; n -= 16, x += 16, y += 16) {
#pragma GCC unroll 4
        for (int i = 0; i < 16; i += 4)
            vst1q_f32(y + i, vfmaq_n_f32(vld1q_f32(y + i), vld1q_f32(x + i), a));
    }
    for (size_t i = 0; i < n; i++)
        y[i] += a * x[i];
}
