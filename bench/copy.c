#include "kernels/copy/copy.h"

#include "bench/streaming.h"

static void measure(percycle_bench *bench, enum isa isa) {
    copy_kernel *copy = copy_variants[isa];
    size_t n = percycle_arg(bench, "n");
    float *from = alloc_floats(bench, n), *to = alloc_floats(bench, n);
    percycle_check(bench, copy_is_right(copy, n, from, to), "the %s variant differs from the reference", isa_name(isa));
    PROFILE_LOOP(copy(n, from, to), .bytes_read = 4 * n, .bytes_written = 4 * n);
}

BENCH_VARIANTS(copy, measure)
