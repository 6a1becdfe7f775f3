/* The two workers of a pair share their CPU by taking strict turns. One plan says what a turn is for both, so that
 * nothing which is measured on one side can give it another schedule than the other. */
#ifndef PERCYCLE_HARNESS_BENCH_PAIRS_TURNS_H
#define PERCYCLE_HARNESS_BENCH_PAIRS_TURNS_H

#include "harness/bench/driver/session.h"
#include "results/statistics/paired_estimate.h"

struct turn_plan {
    uint64_t calls[SIDES];  /* in a batch */
    uint64_t turn_batches;  /* in a turn */
    uint64_t first_batches; /* that each fresh worker runs before its turns count */
    uint64_t turns;         /* of each side */
    bool hands_off;         /* the workers pass the CPU straight to each other, and not through the driver */
    bool has_threads;       /* so a worker is stopped while it waits, lest they spin on the other's CPUs */
};

struct pair_worker {
    struct session session;
    struct batches batches; /* of all its turns */
};

/* Takes both workers to their loops. `usual_ns` is how long that has taken before. Returns false if either has ended.
 * It clears the plan's `hands_off` if they cannot be joined by a socket. */
bool percycle_turns_open(struct pair_worker sides[static SIDES], enum side first, struct run_env *env,
                         struct case_run runs[static SIDES], struct turn_plan *plan, double usual_ns);

/* Runs the plan. Returns false if either worker has ended before its last turn. */
bool percycle_turns_take(struct pair_worker sides[static SIDES], enum side first, const struct turn_plan *plan,
                         struct arena *arena);

/* Stops or resumes a worker whose kernel has threads. */
void percycle_turns_set_running(const struct pair_worker *side, const struct turn_plan *plan, bool is_running);

#endif
