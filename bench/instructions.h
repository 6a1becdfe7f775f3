/* What the benchmarks of single instructions share. */
#ifndef BENCH_INSTRUCTIONS_H
#define BENCH_INSTRUCTIONS_H

#include "kernels/chain/chain.h"

#include <percycle.h>
#include <stdio.h>

/* Enough to hide the overlap between the end of one call and the start of the next. */
enum { LAPS = 80 };

static inline void measure_laps(percycle_bench *bench, void (*run)(size_t laps), size_t steps) {
    const struct chain *chain = percycle_data(bench);
    if (chain->can_run && !chain->can_run())
        percycle_skip(bench, "this CPU lacks the instruction");
    PROFILE_LOOP(run(LAPS), .ops = LAPS * steps);
}

static inline void register_chains(const char *prefix, void (*measure)(percycle_bench *bench)) {
    for (const struct chain *chain = chains; chain->name; chain++) {
        char name[64];
        snprintf(name, sizeof name, "%s/%s", prefix, chain->name);
        percycle_register(name, NULL, measure, chain);
    }
}

#endif
