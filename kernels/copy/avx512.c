#include "kernels/vector/avx512.h"

#include "kernels/copy/body.h"
