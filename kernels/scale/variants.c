#include "kernels/pattern.h"
#include "kernels/scale/scale.h"

scale_kernel *const scale_variants[ISAS] = ISA_VARIANTS(scale);

bool scale_is_right(scale_kernel *kernel, size_t n, float *x) {
    float expected[PATTERN_PERIOD];
    pattern_fill(x, n, 1);
    pattern_fill(expected, pattern_period(n), 1);
    scale_reference(pattern_period(n), 3, expected);
    kernel(n, 3, x);
    return pattern_repeats(x, n, expected);
}
