/* x *= a, for any length and alignment. It writes the lines that it has just read, so outside L1 no kernel moves more
 * bytes in a cycle. */
#ifndef KERNELS_SCALE_H
#define KERNELS_SCALE_H

#include "kernels/isa.h"

#include <stddef.h>

typedef void scale_kernel(size_t n, float a, float *x);

scale_kernel scale_reference, scale_avx2, scale_avx512, scale_neon;
extern scale_kernel *const scale_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool scale_is_right(scale_kernel *kernel, size_t n, float *x);

#endif
