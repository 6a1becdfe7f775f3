#include "kernels/dot/dot.h"

float dot_reference(size_t n, const float *x, const float *y) {
    float sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}
