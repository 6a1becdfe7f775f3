/* Chooses memory pools by their flags and access rights, never by their order, which differs between releases. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_POOLS_H
#define PERCYCLE_HARNESS_GPU_HSA_POOLS_H

#include "harness/gpu/hsa/runtime.h"

/* A pool that the agent lacks has no bytes. */
struct pool {
    hsa_amd_memory_pool_t handle;
    size_t bytes, largest_allocation;
};

struct agent_pools {
    struct pool coarse, fine, kernarg, group;
};

/* Returns the agent's pool of each kind. */
struct agent_pools percycle_hsa_read_pools(hsa_agent_t agent);

/* A placement says which pools a GPU's work uses. */
struct placement {
    hsa_agent_t cpu; /* the nearest */
    struct pool buffers, staging, kernarg;
    bool cpu_reaches_buffers; /* or can be allowed to */
};

/* Fills in `placement`, and returns whether the machine has the pools that it needs. */
bool percycle_hsa_choose_pools(hsa_agent_t gpu, struct placement *placement, struct problem *problem);

#endif
