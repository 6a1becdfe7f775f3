/* A case's baseline is the case that differs from it only in one axis, which --baseline or its benchmark names. */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_BASELINES_H
#define PERCYCLE_HARNESS_BENCH_CASES_BASELINES_H

#include "harness/bench/cases/cases.h"

/* Gives `cases` their baselines, which the filter and the shard need not hold. `flag` is the value of --baseline, or
 * NULL for each benchmark's own. */
bool percycle_baselines_assign(struct run_options *options, const char *flag, const struct benchmark_list *benchmarks,
                               struct cases *cases, struct problem *problem);

#endif
