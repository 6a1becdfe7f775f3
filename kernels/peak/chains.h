#ifndef KERNELS_PEAK_CHAINS_H
#define KERNELS_PEAK_CHAINS_H

#include "kernels/peak/peak.h"
#include "kernels/unrolled.h"

#include <percycle/barriers.h>

/* Defines a kernel with `chains` sums of a `type` of `lanes` numbers. The barriers keep the compiler from merging
 * chains that it could see to be equal, and from multiplying only once. */
#define PEAK_KERNEL(name, type, lanes, chains, multiply_add, count_of)                    \
    uint64_t name(size_t laps) {                                                          \
        type sums[chains] = {0}, one = sums[0] + 1;                                       \
        UNROLLED                                                                          \
        for (int i = 0; i < (chains); i++)                                                \
            PERCYCLE_OPAQUE(sums[i]);                                                     \
        for (size_t steps = laps * (PEAK_LAP / (lanes) / (chains)); steps > 0; steps--) { \
            UNROLLED                                                                      \
            for (int i = 0; i < (chains); i++) {                                          \
                PERCYCLE_OPAQUE(one);                                                     \
                sums[i] = multiply_add(one, one, sums[i]);                                \
            }                                                                             \
        }                                                                                 \
        uint64_t count = 0;                                                               \
        UNROLLED                                                                          \
        for (int i = 0; i < (chains); i++)                                                \
            count += (uint64_t)count_of(sums[i]);                                         \
        return count;                                                                     \
    }

#endif
