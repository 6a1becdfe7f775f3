/* Runs a case's body, and serves the calls that it makes outside its loop. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_BODY_H
#define PERCYCLE_HARNESS_BENCH_WORKER_BODY_H

#include "harness/bench/worker/state.h"

void percycle_run_body(percycle_bench *bench);
void percycle_free_member(percycle_bench *bench);

/* Fails the case and leaves the body. */
_Noreturn void percycle_end_case(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same as a skip. */
_Noreturn void percycle_skip_case(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sends this thread's metrics to its case, or back to its regions. */
void percycle_route_metrics(percycle_bench *bench, bool to_case);

#endif
