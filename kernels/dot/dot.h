/* The sum of x[i] * y[i], for any length and alignment. Variants add in any order. */
#ifndef KERNELS_DOT_H
#define KERNELS_DOT_H

#include "kernels/isa.h"

#include <stddef.h>

typedef float dot_kernel(size_t n, const float *x, const float *y);

dot_kernel dot_reference, dot_avx2, dot_avx512, dot_neon;
extern dot_kernel *const dot_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool dot_is_right(dot_kernel *kernel, size_t n, float *x, float *y);

#endif
