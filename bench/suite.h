/* What the bundled benchmarks share. */
#ifndef BENCH_SUITE_H
#define BENCH_SUITE_H

#include "kernels/isa.h"

#include <percycle.h>

/* Lengths at which `bytes` for each element fill half of L1, half of L2, a quarter of L3, and no cache. */
#define SIZES_BY_LEVEL(bytes) "@L1/2/" #bytes ",@L2/2/" #bytes ",@L3/4/" #bytes ",@memory/" #bytes

/* Lengths that are the same on every machine, so that results from two can be compared. */
#define FIXED_SIZES "1Ki,16Ki,512Ki,8Mi"

/* Defines `name`, with the fastest variant over `axis`, and `name_by_isa`, with every variant over `short_axis`. */
#define BENCH_VARIANTS(name, measure, axis, short_axis)              \
    BENCH(name, axis) {                                              \
        percycle_note(bench, "variant: %s", isa_name(isa_best()));   \
        measure(bench, isa_best());                                  \
    }                                                                \
    BENCH(name##_by_isa, ISA_AXIS, short_axis) {                     \
        enum isa isa = isa_by_name(percycle_arg_text(bench, "isa")); \
        if (isa_obstacle(isa))                                       \
            percycle_skip(bench, isa_obstacle(isa));                 \
        measure(bench, isa);                                         \
    }

#define CHECK_VARIANT(is_right) \
    percycle_check(bench, is_right, "the %s variant differs from the reference", isa_name(isa))

/* A size that overflows is one that cannot be allocated, and fails the case in the same way. */
static inline size_t product_or_most(size_t left, size_t right) {
    size_t product;
    return __builtin_mul_overflow(left, right, &product) ? SIZE_MAX : product;
}

static inline float *alloc_floats(percycle_bench *bench, size_t n) {
    return percycle_alloc(bench, product_or_most(n, sizeof(float)));
}

#endif
