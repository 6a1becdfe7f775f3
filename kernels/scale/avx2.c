#include "kernels/vector/avx2.h"

#include "kernels/scale/body.h"
