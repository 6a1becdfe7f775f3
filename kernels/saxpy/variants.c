#include "kernels/pattern.h"
#include "kernels/saxpy/saxpy.h"

saxpy_kernel *const saxpy_variants[ISAS] = ISA_VARIANTS(saxpy);

bool saxpy_is_right(saxpy_kernel *kernel, size_t n, float *x, float *y) {
    float expected[PATTERN_PERIOD];
    size_t period = pattern_period(n);
    pattern_fill(x, n, 1);
    pattern_fill(y, n, 2);
    pattern_fill(expected, period, 2);
    saxpy_reference(period, 3, x, expected);
    kernel(n, 3, x, y);
    return pattern_repeats(y, n, expected);
}
