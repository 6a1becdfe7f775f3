#include "kernels/vector/avx2.h"

#include "kernels/write/body.h"
