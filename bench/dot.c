#include "kernels/dot/dot.h"

#include "bench/streaming.h"

static void measure(percycle_bench *bench, enum isa isa) {
    dot_kernel *dot = dot_variants[isa];
    size_t n = percycle_arg(bench, "n");
    float *x = alloc_floats(bench, n), *y = alloc_floats(bench, n);
    percycle_check(bench, dot_is_right(dot, n, x, y), "the %s variant differs from the reference", isa_name(isa));
    PROFILE_LOOP(PERCYCLE_KEEP(dot(n, x, y)), .bytes_read = 8 * n, .ops = 2 * n);
}

BENCH_VARIANTS(dot, measure)
