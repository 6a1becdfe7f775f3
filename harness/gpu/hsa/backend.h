/* The HSA back end, and how it reads what a program launched on queues of its own. This header needs none of HSA's. Any
 * thread may call these functions. They never start the runtime: the program has, or its handles mean nothing. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_BACKEND_H
#define PERCYCLE_HARNESS_GPU_HSA_BACKEND_H

#include "harness/gpu/backend.h"

extern const struct gpu_backend percycle_hsa_backend;

/* This is the back end's `track`. The dispatch has completed, so it ends the record at once. */
void percycle_hsa_track(struct gpu_record *record, struct gpu_handles handles);

/* Fills in `facts`. Returns false if the agent is no GPU, or the runtime is not running. */
bool percycle_hsa_describe_agent(uint64_t agent, struct gpu_facts *facts, struct problem *problem);

/* Reads the start and end of the dispatch that completed `signal`. Returns false if the dispatch has not completed, has
 * failed, or ran on a queue without profiling. */
bool percycle_hsa_read_times(uint64_t agent, uint64_t signal, struct gpu_times *times, struct problem *problem);

/* Reads the clock that those times are on, and returns whether it could. */
bool percycle_hsa_read_clock(uint64_t *ns);

#endif
