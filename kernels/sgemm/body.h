/* A tile of c stays in registers, the rows of a that it needs stay in L1, and a block of b streams past them from L2.
 * The including file sets the tile: TILE_ROWS by TILE_VECTORS. */
#include "kernels/sgemm/sgemm.h"

#include <percycle.h>
#include <string.h>

enum { TILE_COLUMNS = TILE_VECTORS * LANES };

_Static_assert(TILE_ROWS == 6 && SGEMM_COLUMNS % TILE_COLUMNS == 0, "see multiply_rows() and pack_b()");

/* The part of the product that is in hand. */
struct block {
    size_t rows, columns, depth;
    float *a, *b; /* packed */
    float *c;
    size_t c_stride;
    bool adds; /* c holds the sums of earlier depths */
};

INLINE size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

/* Rows keep their order and get a fixed stride, so that one pointer reaches all of a tile's. Interleaving them, as is
 * usual, would cost a transposition and gain nothing: each element is broadcast on its own. */
static void pack_a(const struct block *block, const float *a, size_t stride) {
    size_t depth = block->depth;
    float *packed = block->a;
    for (size_t left = block->rows; left > 0; left--, a += stride, packed += SGEMM_DEPTH) {
        size_t p = 0;
        for (; p + 2 * LANES <= depth; p += 2 * LANES) {
            __builtin_prefetch(a + 2 * stride + p); /* rows are too short for the hardware to follow */
            store_pair(packed + p, load(a + p), load(a + p + LANES));
        }
        for (; p < depth; p++)
            packed[p] = a[p];
    }
}

/* Panels as wide as a tile, each in the order that it is read. The last is padded with zeros. */
static void pack_b(const struct block *block, const float *b, size_t stride) {
    enum { ROWS_AT_ONCE = 4 };
    size_t depth = block->depth, whole = block->columns / TILE_COLUMNS * TILE_COLUMNS;
    float *packed = block->b;
    for (size_t first = 0; first < depth; first += ROWS_AT_ONCE) {
        size_t end = at_most(first + ROWS_AT_ONCE, depth);
        for (size_t j = 0; j < whole; j += TILE_COLUMNS)
            for (size_t p = first; p < end; p++) {
                __builtin_prefetch(b + (p + ROWS_AT_ONCE) * stride + j);
                UNROLLED
                for (size_t v = 0; v < TILE_COLUMNS; v += LANES)
                    store(packed + j * depth + p * TILE_COLUMNS + v, load(b + p * stride + j + v));
            }
    }
    for (size_t p = 0; p < depth && whole < block->columns; p++) {
        float *row = memset(packed + whole * depth + p * TILE_COLUMNS, 0, TILE_COLUMNS * sizeof *b);
        memcpy(row, b + p * stride + whole, (block->columns - whole) * sizeof *b);
    }
}

INLINE void add_outer_product(size_t rows, floats sums[][TILE_VECTORS], const float *a, const float *b) {
    floats across[TILE_VECTORS];
    UNROLLED
    for (size_t v = 0; v < TILE_VECTORS; v++)
        across[v] = load(b + v * LANES);
    UNROLLED
    for (size_t i = 0; i < TILE_ROWS; i++) {
        if (i < rows) {
            floats down = broadcast(a[i * SGEMM_DEPTH]);
            UNROLLED
            for (size_t v = 0; v < TILE_VECTORS; v++)
                add_product(&sums[i][v], down, across[v]);
        }
    }
}

/* `rows` is a constant wherever this is inlined. */
INLINE void multiply_tile(size_t rows, size_t depth, const float *a, const float *b, float *c, size_t stride,
                          bool adds) {
    enum { STEPS = 8 };
    floats sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED
    for (size_t i = 0; i < TILE_ROWS; i++) {
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            sums[i][v] = broadcast(0);
            if (i < rows && v * VECTOR_BYTES % LINE_BYTES == 0)
                __builtin_prefetch(c + i * stride + v * LANES, 1);
        }
    }
    for (; depth >= STEPS; depth -= STEPS, a += STEPS, b += STEPS * TILE_COLUMNS) {
        UNROLLED
        for (size_t p = 0; p < STEPS; p++)
            add_outer_product(rows, sums, a + p, b + p * TILE_COLUMNS);
    }
    for (; depth > 0; depth--, a++, b += TILE_COLUMNS)
        add_outer_product(rows, sums, a, b);
    UNROLLED
    for (size_t i = 0; i < TILE_ROWS; i++) {
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            float *to = c + i * stride + v * LANES;
            if (i < rows)
                store(to, adds ? sums[i][v] + load(to) : sums[i][v]);
        }
    }
}

/* Packed a can be larger than L2. So each tile asks for a part of the next strip. */
INLINE void prefetch_next_strip(const float *a, size_t tile) {
    enum { STRIP = TILE_ROWS * SGEMM_DEPTH, PART = STRIP / (SGEMM_COLUMNS / TILE_COLUMNS) };
    UNROLLED
    for (size_t i = 0; i < PART; i += LINE_BYTES / sizeof *a)
        __builtin_prefetch(a + STRIP + tile * PART + i, 0, INTO_L2);
}

/* One tile's rows, across the block. */
INLINE void multiply_strip(size_t rows, struct block block) {
    for (size_t j = 0; j < block.columns; j += TILE_COLUMNS) {
        float edge[TILE_ROWS][TILE_COLUMNS]; /* for a tile that juts out of c */
        size_t columns = block.columns - j;
        bool fits = columns >= TILE_COLUMNS;
        prefetch_next_strip(block.a, j / TILE_COLUMNS);
        multiply_tile(rows, block.depth, block.a, block.b + j * block.depth, fits ? block.c + j : *edge,
                      fits ? block.c_stride : TILE_COLUMNS, fits && block.adds);
        for (size_t i = 0; !fits && i < rows; i++) {
            float *c = block.c + i * block.c_stride + j;
            for (size_t column = 0; column < columns; column++)
                c[column] = edge[i][column] + (block.adds ? c[column] : 0);
        }
    }
}

static void multiply_rows(struct block block) {
    for (size_t left = block.rows, rows; left > 0; left -= rows) {
        /* Two rows have too few sums to hide the FMA's latency, so the last eight go as four and four. */
        rows = left >= 6 && left != 8 ? 6 : left >= 4 ? 4 : at_most(left, 2);
        switch (rows) {
        case 6: multiply_strip(6, block); break;
        case 4: multiply_strip(4, block); break;
        case 2: multiply_strip(2, block); break;
        default: multiply_strip(1, block);
        }
        block.a += rows * SGEMM_DEPTH;
        block.c += rows * block.c_stride;
    }
}

void VARIANT(sgemm)(const struct sgemm_problem *problem) {
    size_t m = problem->m, n = problem->n, k = problem->k;
    struct block block = {.b = problem->scratch, .a = problem->scratch + SGEMM_DEPTH * SGEMM_COLUMNS, .c_stride = n};
    if (k == 0)
        memset(problem->c, 0, m * n * sizeof(float));
    for (size_t i = 0; i < m; i += SGEMM_ROWS) {
        block.rows = at_most(m - i, SGEMM_ROWS);
        for (size_t p = 0; p < k; p += SGEMM_DEPTH) {
            block.depth = at_most(k - p, SGEMM_DEPTH);
            block.adds = p > 0;
            size_t a_bytes = block.rows * block.depth * sizeof(float);
            PROFILE("pack A", pack_a(&block, problem->a + i * k + p, k), a_bytes, 0, a_bytes);
            for (size_t j = 0; j < n; j += SGEMM_COLUMNS) {
                block.columns = at_most(n - j, SGEMM_COLUMNS);
                block.c = problem->c + i * n + j;
                size_t b_bytes = block.depth * block.columns * sizeof(float);
                size_t c_bytes = block.rows * block.columns * sizeof(float);
                PROFILE("pack B", pack_b(&block, problem->b + p * n + j, n), b_bytes, 0, b_bytes);
                PROFILE("multiply", multiply_rows(block), a_bytes + b_bytes + (block.adds ? c_bytes : 0),
                        2 * block.rows * block.columns * block.depth, c_bytes);
            }
        }
    }
}
