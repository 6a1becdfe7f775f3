/* y += a * x, for any length and alignment. The arrays do not overlap. Variants may fuse the multiply and the add. */
#ifndef KERNELS_SAXPY_H
#define KERNELS_SAXPY_H

#include "kernels/isa.h"

#include <stddef.h>

typedef void saxpy_kernel(size_t n, float a, const float *restrict x, float *restrict y);

saxpy_kernel saxpy_reference, saxpy_avx2, saxpy_avx512, saxpy_neon;
extern saxpy_kernel *const saxpy_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool saxpy_is_right(saxpy_kernel *kernel, size_t n, float *x, float *y);

#endif
