#include "kernels/write/write.h"

void write_reference(size_t n, float value, float *to) {
    for (size_t i = 0; i < n; i++)
        to[i] = value;
}
