#include "kernels/saxpy/saxpy.h"

void saxpy_reference(size_t n, float a, const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < n; i++)
        y[i] += a * x[i];
}
