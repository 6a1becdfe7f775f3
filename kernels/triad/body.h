#include "kernels/triad/triad.h"
#include "kernels/vector/stream.h"

INLINE floats formula(floats a, floats x, floats y) {
    return multiply_add(a, y, x);
}

void VARIANT(triad)(size_t n, float a, const float *restrict x, const float *restrict y, float *restrict to) {
    fill(n, (struct stream){formula, 2, a, x, y, to}, false);
}

void VARIANT(triad_nt)(size_t n, float a, const float *restrict x, const float *restrict y, float *restrict to) {
    fill(n, (struct stream){formula, 2, a, x, y, to}, true);
}
