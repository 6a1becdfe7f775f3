/* Multiplies benchmarks out into the cases that the options ask for. */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_CASES_H
#define PERCYCLE_HARNESS_BENCH_CASES_CASES_H

#include "harness/bench/cases/benchmark_list.h"
#include "harness/bench/cases/run_options.h"

struct bench_case {
    const char *id;
    const struct benchmark *benchmark;
    size_t benchmark_index;
    struct params params;
    int threads; /* 0 without --threads */
    bool cold;
};

struct cases {
    struct bench_case *items;
    size_t count;
};

/* Appends the cases that pass the filter and are in the shard. */
bool percycle_expand_cases(struct run_options *options, const struct catalogue *catalogue, struct cases *cases,
                           struct problem *problem);

/* Whether every --axis is one that some benchmark has, and the filter left a case. `case_count` is this shard's, and
 * may be 0. */
bool percycle_check_choice(const struct run_options *options, const struct catalogue *catalogue, size_t case_count,
                           struct problem *problem);

#endif
