#include "kernels/vector/avx512.h"

#include "kernels/dot/body.h"
