/* Four kinds of kernel, each of 100 equal parts, and EXTRA_PERCENT more that nobody declared. */
#include "kernels/dot/dot.h"

#include <percycle.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

/* `--axis copy=1,2,3` makes a larger suite, and `--axis parts=100,102` makes variants of a known ratio. */
#define AXES "copy=1", "parts=100"

/* It is read at run time, so that the builds differ in their work and not in their code. */
static volatile const int extra_parts = EXTRA_PERCENT;

static int parts_of(percycle_bench *bench) {
    return (int)percycle_arg(bench, "parts") + extra_parts;
}

static uint64_t stir(uint64_t state) {
    state *= 0x9e3779b97f4a7c15;
    return state ^ state >> 29;
}

BENCH(latency, AXES) {
    int parts = parts_of(bench);
    uint64_t state = 1;
    PROFILE_LOOP(for (int step = 10 * parts; step > 0; step--) state = stir(state));
    PERCYCLE_KEEP(state);
}

BENCH(simd, AXES) {
    enum { N = 1024 };
    int parts = parts_of(bench);
    float *x = percycle_alloc(bench, N * sizeof *x), *y = percycle_alloc(bench, N * sizeof *y);
    dot_kernel *dot = dot_variants[isa_best()];
    percycle_check(bench, dot_is_right(dot, N, x, y), "wrong");
    PROFILE_LOOP(for (int part = parts; part > 0; part--) PERCYCLE_KEEP(dot(N, x, y)));
}

/* No predictor can learn these branches. */
BENCH(branchy, AXES) {
    int parts = parts_of(bench);
    uint64_t state = 1, heads = 0;
    PROFILE_LOOP(for (int step = 10 * parts; step > 0; step--) {
        state = stir(state);
        if (state >> 40 & 1)
            PERCYCLE_KEEP(++heads);
    });
}

/* Each call streams on through a buffer that is as large as a last-level cache. */
BENCH(memory, AXES) {
    enum { FLOATS = 8 << 20, PART = 512, HALF = FLOATS / 2 };
    int parts = parts_of(bench);
    float *buffer = percycle_alloc(bench, FLOATS * sizeof *buffer);
    dot_kernel *dot = dot_variants[isa_best()];
    size_t at = 0;
    PROFILE_LOOP(for (int part = parts; part > 0; part--) {
        PERCYCLE_KEEP(dot(PART, buffer + at, buffer + HALF + at));
        at = (at + PART) % HALF;
    });
}
