/* A branch predictor learns a small input by heart, and the kernel then runs faster than it ever will on real data. The
 * pass times a few calls after random branches, which make the predictor forget, and after predictable ones. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PASS_PREDICTOR_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PASS_PREDICTOR_H

#include "harness/bench/driver/session.h"

/* This is what the workers of a case have shown so far. It starts as zeros. */
struct predictor_trials {
    struct numbers ratios; /* of each worker: its calls after random branches, over those after predictable ones */
    struct numbers clean_ratios; /* of those in which the predictable branches cost the calls little */
    double fastest_call_ns;      /* of those workers' timed calls */
    bool is_decided;
};

/* Returns whether the pass can judge such a case. */
bool percycle_predictor_applies(const struct case_run *run, double call_ns);

/* Returns the time of a call after random or predictable branches, or NaN if the session has ended. `call_ns` sizes the
 * batches. */
double percycle_predictor_time_calls(struct session *session, double call_ns, bool scrambles);

/* Adds one worker's two times, beside that of its timed calls, and decides on the input once enough workers agree. */
void percycle_predictor_add(struct predictor_trials *trials, double call_ns, double spared_ns, double scrambled_ns,
                            struct arena *arena);

/* Returns whether most workers so far have found the input learnt. */
bool percycle_predictor_has_learnt(const struct predictor_trials *trials);

#endif
