#include "kernels/pattern.h"
#include "kernels/read/read.h"

read_kernel *const read_variants[ISAS] = ISA_VARIANTS(read);

bool read_is_right(read_kernel *kernel, size_t n, float *x) {
    pattern_fill(x, pattern_period(n), 1);
    /* Small whole numbers differ only in their top bits, whose sums would often agree by chance. */
    for (size_t i = 0; i < pattern_period(n); i++)
        x[i] /= 7;
    pattern_spread(x, n * sizeof *x, PATTERN_PERIOD * sizeof *x);
    uint32_t periods = (uint32_t)(n / PATTERN_PERIOD);
    uint32_t sum = periods * read_reference(pattern_period(n), x, true) + read_reference(n % PATTERN_PERIOD, x, true);
    return kernel(n, x, true) == sum;
}
