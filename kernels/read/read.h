/* Loads an array, of any length and alignment. If `summed`, it returns the sum of the elements' bits as integers,
 * modulo 2^32, which proves every load. Otherwise it makes the same loads, which are volatile, and returns 0: with
 * AVX-512 the additions would cost a fifth of L1's rate. */
#ifndef KERNELS_READ_H
#define KERNELS_READ_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

typedef uint32_t read_kernel(size_t n, const float *x, bool summed);

read_kernel read_reference, read_avx2, read_avx512, read_neon;
extern read_kernel *const read_variants[ISAS];

/* Whether `kernel` agrees with the reference. It fills the buffers, of `n` elements each, and calls it once. */
bool read_is_right(read_kernel *kernel, size_t n, float *x);

#endif
