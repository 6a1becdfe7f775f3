#include "kernels/read/read.h"

uint32_t read_reference(size_t n, const float *x, bool summed) {
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++) {
        union {
            float value;
            uint32_t bits;
        } element = {((const volatile float *)x)[i]};
        sum += element.bits;
    }
    return summed ? sum : 0;
}
