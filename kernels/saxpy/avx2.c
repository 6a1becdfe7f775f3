#include "kernels/vector/avx2.h"

#include "kernels/saxpy/body.h"
