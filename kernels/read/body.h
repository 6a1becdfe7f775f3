#include "kernels/read/read.h"

#include <percycle/barriers.h>

enum { PARTS = 8, SUMS = 4, PIECE = 2 * LANES, STEP = PARTS * PIECE };

/* Each step reads PARTS pieces that lie `apart`, and then moves on by `advance`. */
INLINE words sum_of_steps(const float *x, size_t steps, size_t apart, size_t advance) {
    words sums[SUMS] = {0};
    for (; steps > 0; steps--, x += advance) {
        UNROLLED
        for (size_t i = 0; i < STEP / LANES; i++) {
            sums[i % SUMS] += (words)load(x + i / 2 * apart + i % 2 * LANES);
            PERCYCLE_OPAQUE(sums[i % SUMS]); /* regrouped, the additions would need separate loads */
        }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Out of line, so that a short array does not pay for saving the registers that this needs. */
static __attribute__((noinline)) uint32_t sum_of_any(size_t n, const float *x) {
    size_t steps = n / STEP, done = steps * STEP;
    words sums = n < FAR_FLOATS ? sum_of_steps(x, steps, PIECE, STEP) : sum_of_steps(x, steps, steps * PIECE, PIECE);
    return sum_of_words(sums) + read_reference(n - done, x + done);
}

uint32_t VARIANT(read)(size_t n, const float *x) {
    return n < FAR_FLOATS && n % STEP == 0 ? sum_of_words(sum_of_steps(x, n / STEP, PIECE, STEP)) : sum_of_any(n, x);
}
