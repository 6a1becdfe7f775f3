/* These run a case's body, and serve the calls that it makes outside its loop. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_BODY_H
#define PERCYCLE_HARNESS_BENCH_WORKER_BODY_H

#include "harness/bench/worker/job.h"

/* Runs one copy of the body on this thread. How it ended is then in the job's outcome. */
void percycle_body_run(percycle_bench *bench);

/* Frees what that copy has allocated or opened. */
void percycle_body_free(percycle_bench *bench);

/* These two fail or skip the case, and leave the body with a longjmp. */
_Noreturn void percycle_body_fail(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void percycle_body_skip(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sends this thread's metrics to its case, or back to its regions. */
void percycle_body_route_metrics(percycle_bench *bench, bool to_case);

/* These two evict from the caches, or unmap, all that the body has from percycle_alloc(). */
void percycle_buffers_evict(const percycle_bench *bench);
void percycle_buffers_free(percycle_bench *bench);

/* Closes the devices that the body has opened. */
void percycle_gpu_case_free(percycle_bench *bench);

#endif
