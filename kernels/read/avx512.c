#include "kernels/vector/avx512.h"

#include "kernels/read/body.h"
