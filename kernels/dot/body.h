#include "kernels/dot/dot.h"

/* Two loads feed each FMA, so at most one starts a cycle. Eight sums cover its latency twice over. */
enum { SUMS = 8, STEP = SUMS * LANES };

float VARIANT(dot)(size_t n, const float *x, const float *y) {
    floats sums[SUMS] = {0};
    for (; n >= STEP; n -= STEP, x += STEP, y += STEP) {
        UNROLLED
        for (size_t i = 0; i < SUMS; i++)
            sums[i] = multiply_add(load(x + i * LANES), load(y + i * LANES), sums[i]);
    }
    floats all = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    for (; n >= LANES; n -= LANES, x += LANES, y += LANES)
        all = multiply_add(load(x), load(y), all);
    float sum = sum_of_floats(all);
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}
