#include "kernels/saxpy/saxpy.h"

#include "bench/streaming.h"

static void measure(percycle_bench *bench, enum isa isa) {
    saxpy_kernel *saxpy = saxpy_variants[isa];
    size_t n = percycle_arg(bench, "n");
    float *x = alloc_floats(bench, n), *y = alloc_floats(bench, n);
    percycle_check(bench, saxpy_is_right(saxpy, n, x, y), "the %s variant differs from the reference", isa_name(isa));
    PROFILE_LOOP(saxpy(n, 2.0f, x, y), 8 * n, 2 * n, 4 * n);
}

BENCH_VARIANTS(saxpy, measure)
