#include "kernels/vector/avx512.h"

#include "kernels/triad/body.h"
