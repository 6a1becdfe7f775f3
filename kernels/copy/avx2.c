#include "kernels/vector/avx2.h"

#include "kernels/copy/body.h"
