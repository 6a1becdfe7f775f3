#include "kernels/copy/copy.h"
#include "kernels/pattern.h"

#include <string.h>

copy_kernel *const copy_variants[ISAS] = ISA_VARIANTS(copy);
copy_kernel *const copy_nt_variants[ISAS] = ISA_VARIANTS_OF(copy_reference, copy_nt);

bool copy_is_right(copy_kernel *kernel, size_t n, float *from, float *to) {
    float expected[PATTERN_PERIOD];
    pattern_fill(from, n, 1);
    memset(to, 0, n * sizeof *to);
    copy_reference(pattern_period(n), from, expected);
    kernel(n, from, to);
    return pattern_repeats(to, n, expected);
}
