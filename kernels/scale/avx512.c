#include "kernels/vector/avx512.h"

#include "kernels/scale/body.h"
