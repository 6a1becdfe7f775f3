/* Streams floats from one array to another, for any length and alignment. The arrays do not overlap. */
#ifndef KERNELS_COPY_H
#define KERNELS_COPY_H

#include "kernels/isa.h"

#include <stddef.h>

typedef void copy_kernel(size_t n, const float *restrict from, float *restrict to);

copy_kernel copy_reference, copy_avx2, copy_avx512, copy_neon;
extern copy_kernel *const copy_variants[ISAS];

/* The same with non-temporal stores, which C does not have: the scalar entry is the reference. */
copy_kernel copy_nt_avx2, copy_nt_avx512, copy_nt_neon;
extern copy_kernel *const copy_nt_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool copy_is_right(copy_kernel *kernel, size_t n, float *from, float *to);

#endif
