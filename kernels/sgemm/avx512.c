#include "kernels/vector/avx512.h"

/* Of the 32 registers, 24 hold sums and 4 hold b. */
enum { TILE_ROWS = 6, TILE_VECTORS = 4 };

#include "kernels/sgemm/body.h"
