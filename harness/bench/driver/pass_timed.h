/* These rules set how long a timed batch is and how long a worker warms up, in a bench binary and in `percycle ab`. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PASS_TIMED_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PASS_TIMED_H

#include "harness/bench/driver/session.h"

/* A batch is short, to fit between a neighbour's bursts, but no shorter than this. With a probe every 25 us, Zen 3
 * answered the swings in load by throttling a scalar loop to half its speed. At 100 us it did not. */
#define PERCYCLE_BATCH_NS 120e3

/* Returns how long a fresh worker runs the case before a batch counts. */
double percycle_timed_pass_warm_up_ns(const struct case_run *run);

/* Finds how many calls make a batch, unless that is known already, and warms the kernel up as it does. The batch lasts
 * at least `shortest_ns`. Several sessions make the same calls, and get the sizes that suit the slowest. Returns false
 * if one has ended. */
bool percycle_timed_pass_size_batches(struct session *const *sessions, size_t count, double shortest_ns);

/* Gives the cases the sizes for a call that is now known to take `call_ns`. */
void percycle_timed_pass_resize(struct case_run *const *runs, size_t count, double call_ns);

/* A prepared batch's wall time came from one trial, which a preemption may have spoiled. This lowers it to what `calls`
 * calls have since taken. */
void percycle_timed_pass_bound_batch(struct case_run *run, double wall_ns, double calls);

#endif
