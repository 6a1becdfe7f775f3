#include "kernels/vector/neon.h"

#include <sys/auxv.h>

enum { CHAINS = 24 };

#include "kernels/peak/body.h"

#ifdef __clang__
__attribute__((target("dotprod"))) static peak_kernel by_dot_products;
#else
__attribute__((target("arch=armv8.2-a+dotprod"))) static peak_kernel by_dot_products;
#endif
static peak_kernel by_widening;

INT8_KERNEL(by_dot_products, 16, "sdot %[sum].4s, %[ones].16b, %[ones].16b", "w")
INT8_KERNEL(by_widening, 8, "smlal %[sum].8h, %[ones].8b, %[ones].8b", "w")

uint64_t peak_int8_neon(size_t laps) {
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? by_dot_products : by_widening)(laps);
}
