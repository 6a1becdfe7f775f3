/* The runtime's timestamps, as nanoseconds. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_TIMES_H
#define PERCYCLE_HARNESS_GPU_HSA_TIMES_H

#include "harness/gpu/backend.h"
#include "harness/gpu/hsa/runtime.h"

/* Reads the ticks in a second. Returns false if the runtime has not been started. */
bool percycle_hsa_read_tick_rate(uint64_t *rate, struct problem *problem);

/* Returns the runtime's clock, or 0 if it cannot be read. */
uint64_t percycle_hsa_now_ns(uint64_t rate);

/* Both fill in `start` and `end` from a signal that has completed. A copy may have no times. */
bool percycle_hsa_time_dispatch(hsa_agent_t gpu, hsa_signal_t signal, uint64_t rate, struct gpu_times *times,
                                struct problem *problem);
bool percycle_hsa_time_copy(hsa_agent_t gpu, hsa_signal_t signal, uint64_t rate, struct gpu_times *times);

/* Keeps `queued` and `submitted`, which the host read, from following `start`, which the GPU read. */
void percycle_hsa_order_times(struct gpu_times *times);

#endif
