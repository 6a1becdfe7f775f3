#include "kernels/vector/avx2.h"

#include "kernels/read/body.h"
