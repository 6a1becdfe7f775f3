/* The leader's talk with the driver while the loop runs. The other members wait meanwhile. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_REQUESTS_H
#define PERCYCLE_HARNESS_BENCH_WORKER_REQUESTS_H

#include "harness/bench/worker/job.h"

/* Says that the case has reached its loop, and waits for an order. */
void percycle_take_first_order(struct job *job);

/* In a relay, waits until the other build's worker has run a batch. */
void percycle_await_turn(struct job *job);

/* Records the members' batch. If that completes the order, it answers and waits for the next. */
void percycle_end_batch(struct job *job);

/* Somewhat before the driver's, so that the worker can still say what it was waiting for. 0 if there is none. */
uint64_t percycle_deadline_in(const struct json_object *message);

/* Blocks for the next message. NULL if the driver has gone. */
struct json_object *percycle_await_message(struct channel *channel);

#endif
