#include "kernels/saxpy/saxpy.h"
#include "kernels/vector/stream.h"

INLINE floats formula(floats a, floats x, floats y) {
    return multiply_add(a, x, y);
}

void VARIANT(saxpy)(size_t n, float a, const float *restrict x, float *restrict y) {
    fill(n, (struct stream){formula, 2, a, x, y, y}, false);
}
