#include "kernels/vector/avx2.h"

#include "kernels/dot/body.h"
