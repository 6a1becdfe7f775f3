#include "kernels/vector/avx512.h"

/* Enough for two units of latency 4. Past 15, clang spills: a barrier can name only the first 16 registers. */
enum { CHAINS = 12 };

#include "kernels/peak/body.h"

INT8_KERNEL(peak_int8_avx512, 64, "vpmaddubsw %[ones], %[sum], %[sum]", "v")
