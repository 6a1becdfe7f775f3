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

/* These two evict from the caches, or unmap, all that the body has from percycle_alloc(). The first also evicts
 * the memory that it has named, and the inputs that are copied for it. */
void percycle_buffers_evict(const percycle_bench *bench);
void percycle_buffers_free(percycle_bench *bench);

/* Keeps the data that percycle_restore() has named, as it is now. */
void percycle_inputs_enter_loop(percycle_bench *bench);

/* Returns how many calls it takes to meet every input. */
size_t percycle_inputs_count(const percycle_bench *bench);

/* The second does all that the body has asked to have done before each call. The first returns whether there is any. */
bool percycle_inputs_need_preparing(const percycle_bench *bench);
void percycle_inputs_prepare(percycle_bench *bench);

/* Closes the devices that the body has opened. */
void percycle_gpu_case_free(percycle_bench *bench);

#endif
