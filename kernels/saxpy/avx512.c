#include "kernels/vector/avx512.h"

#include "kernels/saxpy/body.h"
