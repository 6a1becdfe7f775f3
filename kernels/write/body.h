#include "kernels/vector/stream.h"
#include "kernels/write/write.h"

INLINE floats formula(floats a, floats x, floats y) {
    (void)x, (void)y;
    return a;
}

void VARIANT(write)(size_t n, float value, float *to) {
    fill(n, (struct stream){formula, 0, value, to, to, to}, false);
}

void VARIANT(write_nt)(size_t n, float value, float *to) {
    fill(n, (struct stream){formula, 0, value, to, to, to}, true);
}
