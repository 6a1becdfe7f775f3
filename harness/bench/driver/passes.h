/* A driver's side of a pass follows the timed batches in each of a case's workers, and adds to the case's row at the
 * end. A pass with no hooks is run by other means. Each hook gets the pass's own state for the case, which starts as
 * `state_size` bytes of zeros. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PASSES_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PASSES_H

#include "harness/bench/driver/session.h"

/* This describes the timed batches that one worker has just made. */
struct timed_round {
    size_t index;   /* among the case's rounds */
    uint64_t steps; /* calls on each thread; 0 if no pass need follow them */
    double call_ns; /* NaN in a pair, which runs the predictor pass on both sides at once */
};

/* These are the rounds whose samples a row has kept. */
struct kept_rounds {
    const bool *is_kept;
    size_t count;
};

struct driver_pass {
    size_t state_size;
    /* These two may start workers of their own, before the case's first timed worker and after its last. */
    void (*before_case)(struct run_env *env, struct case_run *run, void *state);
    void (*after_case)(struct run_env *env, struct case_run *run, void *state);
    /* Returns how long the pass will take, as a multiple of the timed batches. It may measure that in the session. */
    double (*cost)(struct session *session, void *state);
    void (*run)(struct session *session, void *state, struct timed_round round);
    void (*add_to_row)(const struct case_run *run, void *state, struct kept_rounds kept);
    void (*free)(void *state);
};

#define DECLARE_DRIVER_PASS(id, name) extern const struct driver_pass percycle_driver_pass_##name;
PASSES(DECLARE_DRIVER_PASS)

/* Each of these calls that hook of every pass. A hook that talks to the worker may find that the session has ended. */
void percycle_passes_before_case(struct run_env *env, struct case_run *run);
void percycle_passes_after_case(struct run_env *env, struct case_run *run);
double percycle_passes_cost(struct session *session);
void percycle_passes_run(struct session *session, struct timed_round round);
void percycle_passes_add_to_row(struct case_run *run, struct kept_rounds kept);
void percycle_passes_free(struct case_run *run);

#endif
