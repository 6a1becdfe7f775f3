#include "kernels/vector/avx512.h"

#include "kernels/write/body.h"
