#include "kernels/vector/avx2.h"

#include "kernels/triad/body.h"
