#include "kernels/dot/dot.h"
#include "kernels/pattern.h"

#include <math.h>

dot_kernel *const dot_variants[ISAS] = ISA_VARIANTS(dot);

bool dot_is_right(dot_kernel *kernel, size_t n, float *x, float *y) {
    pattern_fill(x, n, 1);
    pattern_fill(y, n, 2);
    size_t periods = n / PATTERN_PERIOD;
    double expected = dot_reference(n % PATTERN_PERIOD, x, y);
    if (periods > 0)
        expected += (double)periods * dot_reference(PATTERN_PERIOD, x, y);
    /* A float holds every whole number below 2^24. Only a sum near that, of some 100 million terms, can round. */
    double tolerance = fabs(expected) < 0x1p23 ? 0 : 0.01 * fabs(expected);
    return fabs(kernel(n, x, y) - expected) <= tolerance;
}
