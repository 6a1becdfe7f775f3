#include "kernels/pattern.h"
#include "kernels/write/write.h"

#include <string.h>

write_kernel *const write_variants[ISAS] = ISA_VARIANTS(write);
write_kernel *const write_nt_variants[ISAS] = ISA_VARIANTS_OF(write_reference, write_nt);

bool write_is_right(write_kernel *kernel, size_t n, float *to) {
    float expected[PATTERN_PERIOD];
    memset(to, 0, n * sizeof *to);
    write_reference(pattern_period(n), 0.3f, expected);
    kernel(n, 0.3f, to);
    return pattern_repeats(to, n, expected);
}
