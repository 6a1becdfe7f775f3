#include "kernels/triad/triad.h"

void triad_reference(size_t n, float a, const float *restrict x, const float *restrict y, float *restrict to) {
    for (size_t i = 0; i < n; i++)
        to[i] = x[i] + a * y[i];
}
