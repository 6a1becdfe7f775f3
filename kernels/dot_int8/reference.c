#include "kernels/dot_int8/dot_int8.h"

int32_t dot_int8_reference(size_t n, const int8_t *x, const int8_t *y) {
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (uint32_t)(x[i] * y[i]);
    return (int32_t)sum;
}
