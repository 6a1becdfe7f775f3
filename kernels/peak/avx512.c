#include "kernels/vector/avx512.h"

enum { CHAINS = 24 };

#include "kernels/peak/body.h"

INT8_KERNEL(peak_int8_avx512, 64, "vpmaddubsw %[ones], %[sum], %[sum]", "v")
