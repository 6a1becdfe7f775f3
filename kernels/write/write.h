/* Sets every float of an array, of any length and alignment, to one value. */
#ifndef KERNELS_WRITE_H
#define KERNELS_WRITE_H

#include "kernels/isa.h"

#include <stddef.h>

typedef void write_kernel(size_t n, float value, float *to);

write_kernel write_reference, write_avx2, write_avx512, write_neon;
extern write_kernel *const write_variants[ISAS];

/* The same with non-temporal stores, which C does not have: the scalar entry is the reference. */
write_kernel write_nt_avx2, write_nt_avx512, write_nt_neon;
extern write_kernel *const write_nt_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool write_is_right(write_kernel *kernel, size_t n, float *to);

#endif
