/* A trial is one of the cases behind the ceilings. The trials share the run's time by how much each needs. */
#ifndef PERCYCLE_HARNESS_PEAKS_TRIALS_H
#define PERCYCLE_HARNESS_PEAKS_TRIALS_H

#include "harness/bench/driver/round.h"

/* A role is what a trial measures, beside the traffic that any of them may have the most of. */
enum role { ROLE_OPS, ROLE_TRAFFIC, ROLE_LATENCY };

struct trial {
    struct bench_case spec;
    struct measured_case measured;
    enum role role;
    const char *subject;  /* a type of number for ROLE_OPS, and otherwise a level: "L1", ..., "memory" */
    uint64_t cache_bytes; /* 0 unless it is a cache */
    bool is_private;      /* no two threads share what it measures */
    bool was_quiet;       /* in some round */
};

/* Those of one team are together, and so are those of one subject. */
struct trials {
    struct trial *items;
    size_t count;
};

/* Appends the trials of a team of `threads`, each on a core of its own. */
bool percycle_trials_plan(const struct topology *topology, int threads, struct arena *arena, struct trials *trials,
                          struct problem *problem);

/* Gives each trial a round, then more until the time is up, and fills in their rows. */
void percycle_trials_run(struct run_env *env, struct trials *trials, double budget_ns, struct result *result);

#endif
