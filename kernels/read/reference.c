#include "kernels/read/read.h"

uint32_t read_reference(size_t n, const float *x) {
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++) {
        union {
            float value;
            uint32_t bits;
        } element = {x[i]};
        sum += element.bits;
    }
    return sum;
}
