/* What the benchmarks of the two-array kernels share. */
#ifndef BENCH_STREAMING_H
#define BENCH_STREAMING_H

#include "kernels/isa.h"

#include <percycle.h>

/* Two arrays of these many floats fit, on most CPUs, in L1, in L2, in L3, and in no cache. */
#define SIZE_AXIS "n=1Ki,16Ki,512Ki,8Mi"

/* Defines `name` with the fastest variant at every size, and `name_by_isa` with every variant in L1. */
#define BENCH_VARIANTS(name, measure)                                \
    BENCH(name, SIZE_AXIS) {                                         \
        percycle_note(bench, "variant: %s", isa_name(isa_best()));   \
        measure(bench, isa_best());                                  \
    }                                                                \
    BENCH(name##_by_isa, ISA_AXIS, "n=1Ki") {                        \
        enum isa isa = isa_by_name(percycle_arg_text(bench, "isa")); \
        if (isa_obstacle(isa))                                       \
            percycle_skip(bench, isa_obstacle(isa));                 \
        measure(bench, isa);                                         \
    }

static inline float *alloc_floats(percycle_bench *bench, size_t n) {
    return percycle_alloc(bench, n > SIZE_MAX / sizeof(float) ? SIZE_MAX : n * sizeof(float));
}

#endif
