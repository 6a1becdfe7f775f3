#include "kernels/vector/avx2.h"

/* Twelve sums, two vectors of b and a broadcast take 15 of the 16 registers. */
enum { TILE_ROWS = 6, TILE_VECTORS = 2 };

#include "kernels/sgemm/body.h"
