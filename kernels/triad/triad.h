/* STREAM's triad, to = x + a * y, for any length and alignment. The arrays do not overlap. Variants may fuse the
 * multiply and the add. */
#ifndef KERNELS_TRIAD_H
#define KERNELS_TRIAD_H

#include "kernels/isa.h"

#include <stddef.h>

typedef void triad_kernel(size_t n, float a, const float *restrict x, const float *restrict y, float *restrict to);

triad_kernel triad_reference, triad_avx2, triad_avx512, triad_neon;
extern triad_kernel *const triad_variants[ISAS];

/* The same with non-temporal stores, which C does not have: the scalar entry is the reference. */
triad_kernel triad_nt_avx2, triad_nt_avx512, triad_nt_neon;
extern triad_kernel *const triad_nt_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool triad_is_right(triad_kernel *kernel, size_t n, float *x, float *y, float *to);

#endif
