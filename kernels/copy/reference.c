#include "kernels/copy/copy.h"

void copy_reference(size_t n, const float *restrict from, float *restrict to) {
    for (size_t i = 0; i < n; i++)
        to[i] = from[i];
}
