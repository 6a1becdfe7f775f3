#include "kernels/copy/copy.h"
#include "kernels/pattern.h"

#include <string.h>

copy_kernel *const copy_variants[ISAS] = ISA_VARIANTS(copy);

bool copy_is_right(copy_kernel *kernel, size_t n, float *from, float *to) {
    float expected[PATTERN_PERIOD];
    pattern_fill(from, n, 1);
    memset(to, 0, n * sizeof *to);
    copy_reference(n < PATTERN_PERIOD ? n : PATTERN_PERIOD, from, expected);
    kernel(n, from, to);
    return pattern_repeats(to, n, expected);
}
