/* Runs a case's body, and serves the calls that it makes outside its loop. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_BODY_H
#define PERCYCLE_HARNESS_BENCH_WORKER_BODY_H

#include "harness/bench/worker/job.h"

void percycle_body_run(percycle_bench *bench);
void percycle_body_free(percycle_bench *bench);

/* Fails the case and leaves the body. */
_Noreturn void percycle_body_fail(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same as a skip. */
_Noreturn void percycle_body_skip(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sends this thread's metrics to its case, or back to its regions. */
void percycle_body_route_metrics(percycle_bench *bench, bool to_case);

#endif
