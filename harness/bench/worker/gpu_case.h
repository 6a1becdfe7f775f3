/* A case whose loop is a GPU command. The device times it, and a batch is some launches in a row. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_GPU_CASE_H
#define PERCYCLE_HARNESS_BENCH_WORKER_GPU_CASE_H

#include "harness/bench/worker/job.h"

/* Frees the devices that the body has opened. */
void percycle_gpu_case_free(percycle_bench *bench);

#endif
