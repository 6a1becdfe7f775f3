#include "kernels/vector/avx2.h"

enum { CHAINS = 12 };

#include "kernels/peak/body.h"

/* The multiplier alone. With VNNI it accumulates too at this rate; without, other units must, which is no faster. */
INT8_KERNEL(peak_int8_avx2, 32, "vpmaddubsw %[ones], %[sum], %[sum]", "x")
