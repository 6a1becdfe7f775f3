#include "kernels/pattern.h"
#include "kernels/triad/triad.h"

#include <string.h>

triad_kernel *const triad_variants[ISAS] = ISA_VARIANTS(triad);
triad_kernel *const triad_nt_variants[ISAS] = ISA_VARIANTS_OF(triad_reference, triad_nt);

bool triad_is_right(triad_kernel *kernel, size_t n, float *x, float *y, float *to) {
    float expected[PATTERN_PERIOD];
    pattern_fill(x, n, 1);
    pattern_fill(y, n, 2);
    memset(to, 0, n * sizeof *to);
    triad_reference(pattern_period(n), 5, x, y, expected); /* with 5, no result is 0 */
    kernel(n, 5, x, y, to);
    return pattern_repeats(to, n, expected);
}
