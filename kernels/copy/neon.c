#include "kernels/copy/copy.h"

#include <arm_neon.h>

void copy_neon(size_t n, const float *restrict from, float *restrict to) {
    for (; n >= 16; n -= 16, from += 16, to += 16) {
#pragma GCC unroll 4
        for (int i = 0; i < 16; i += 4)
            vst1q_f32(to + i, vld1q_f32(from + i));
    }
    for (size_t i = 0; i < n; i++)
        to[i] = from[i];
}
