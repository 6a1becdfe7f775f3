/* The memory that a case gets from percycle_alloc(). */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_BUFFERS_H
#define PERCYCLE_HARNESS_BENCH_WORKER_BUFFERS_H

#include "harness/bench/worker/job.h"

void percycle_buffers_evict(const percycle_bench *bench);
void percycle_buffers_free(percycle_bench *bench);

#endif
