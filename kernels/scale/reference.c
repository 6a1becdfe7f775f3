#include "kernels/scale/scale.h"

void scale_reference(size_t n, float a, float *x) {
    for (size_t i = 0; i < n; i++)
        x[i] *= a;
}
