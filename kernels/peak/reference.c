#include "kernels/peak/chains.h"

#define MULTIPLY_THEN_ADD(a, b, c) ((a) * (b) + (c))
#define ITSELF(sum) (sum)

PEAK_KERNEL(peak_float_reference, float, 1, 12, MULTIPLY_THEN_ADD, ITSELF)
PEAK_KERNEL(peak_double_reference, double, 1, 12, MULTIPLY_THEN_ADD, ITSELF)
PEAK_KERNEL(peak_int8_reference, int32_t, 1, 6, MULTIPLY_THEN_ADD, ITSELF)
