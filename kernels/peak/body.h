/* The including file sets CHAINS: at least the FMA's latency times its units, and few enough to stay in registers. */
#include "kernels/peak/chains.h"

/* Every lane has done the same. */
#define COUNT_OF(sums) (sizeof(sums) / sizeof((sums)[0]) * (uint64_t)(sums)[0])

PEAK_KERNEL(VARIANT(peak_float), floats, LANES, CHAINS, multiply_add, COUNT_OF)
PEAK_KERNEL(VARIANT(peak_double), doubles, LANES / 2, CHAINS, multiply_add_doubles, COUNT_OF)

/* Defines a kernel of one `instruction`, which multiplies `products` pairs of bytes. */
#define INT8_KERNEL(name, products, instruction, home)                                          \
    uint64_t name(size_t laps) {                                                                \
        words sums[CHAINS] = {0}, ones = sums[0] + 0x01010101;                                  \
        for (size_t steps = laps * (PEAK_LAP / (products) / CHAINS); steps > 0; steps--) {      \
            UNROLLED                                                                            \
            for (int i = 0; i < CHAINS; i++)                                                    \
                __asm__ volatile("" instruction : [sum] "+" home(sums[i]) : [ones] home(ones)); \
        }                                                                                       \
        return (uint64_t)laps * PEAK_LAP;                                                       \
    }
