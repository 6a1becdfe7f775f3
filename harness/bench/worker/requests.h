/* While the loop runs, the leader takes the driver's requests and replies to them. The other members wait meanwhile. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_REQUESTS_H
#define PERCYCLE_HARNESS_BENCH_WORKER_REQUESTS_H

#include "harness/bench/worker/job.h"

/* Tells the driver that the case has reached its loop, and waits for the first request. */
void percycle_requests_begin(struct job *job);

/* Waits until the other build's worker has run a batch, if the request says that they take turns. */
void percycle_requests_await_turn(struct job *job);

/* Records the members' batch. If that completes the request, this replies and waits for the next one. */
void percycle_requests_end_batch(struct job *job);

/* Blocks until the next message arrives. Returns false if the driver has gone. */
bool percycle_requests_receive(struct channel *channel, struct arena *arena, struct message *message);

/* Returns a time somewhat before the driver's deadline, so that the worker can still say what it was waiting for.
 * Returns 0 if the message sets no limit. */
uint64_t percycle_requests_deadline(const struct message *message);

#endif
