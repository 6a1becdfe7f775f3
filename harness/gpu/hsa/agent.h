/* What the runtime says of its GPUs. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_AGENT_H
#define PERCYCLE_HARNESS_GPU_HSA_AGENT_H

#include "harness/gpu/backend.h"
#include "harness/gpu/hsa/runtime.h"
#include "harness/gpu/hsa/target.h"

/* Finds the GPU of that index, counting no other agents. Returns false if there is none. */
bool percycle_hsa_find_gpu(unsigned index, hsa_agent_t *gpu, struct problem *problem);

/* Returns whether the agent is a device of that type. */
bool percycle_hsa_agent_is(hsa_agent_t agent, hsa_device_type_t type);
/* These two ask the runtime about a GPU, and return whether it answered. */
bool percycle_hsa_read_facts(hsa_agent_t gpu, struct gpu_facts *facts, struct problem *problem);
bool percycle_hsa_read_targets(hsa_agent_t gpu, struct gpu_targets *targets, struct problem *problem);

/* Returns a uint32_t attribute, or 0 if the runtime does not give it. */
uint32_t percycle_hsa_agent_number(hsa_agent_t agent, int attribute);

#endif
