#include "harness/gpu/hsa/pools.h"

#include "harness/gpu/hsa/agent.h"

enum { MOST_HOPS = 8, UNREACHABLE = INT32_MAX };

static struct pool *place_of(struct agent_pools *pools, hsa_amd_memory_pool_t pool) {
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_PRIVATE;
    percycle_hsa.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
    if (segment != HSA_AMD_SEGMENT_GLOBAL)
        return segment == HSA_AMD_SEGMENT_GROUP ? &pools->group : NULL;

    bool allocates = false;
    uint32_t flags = 0;
    percycle_hsa.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allocates);
    percycle_hsa.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    return !allocates                                               ? NULL
           : flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT   ? &pools->kernarg
           : flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED ? &pools->coarse
           : flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED   ? &pools->fine
                                                                    : NULL;
}

static hsa_status_t add_pool(hsa_amd_memory_pool_t handle, void *data) {
    struct pool *place = place_of(data, handle), pool = {.handle = handle};
    if (!place)
        return HSA_STATUS_SUCCESS;
    percycle_hsa.amd_memory_pool_get_info(handle, HSA_AMD_MEMORY_POOL_INFO_SIZE, &pool.bytes);
    percycle_hsa.amd_memory_pool_get_info(handle, HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE, &pool.largest_allocation);
    if (pool.largest_allocation == 0 || pool.largest_allocation > pool.bytes)
        pool.largest_allocation = pool.bytes;
    if (pool.bytes > place->bytes)
        *place = pool;
    return HSA_STATUS_SUCCESS;
}

struct agent_pools percycle_hsa_read_pools(hsa_agent_t agent) {
    struct agent_pools pools = {0};
    percycle_hsa.amd_agent_iterate_memory_pools(agent, add_pool, &pools);
    return pools;
}

static bool can_reach(hsa_agent_t agent, struct pool pool) {
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    if (pool.bytes > 0)
        percycle_hsa.amd_agent_memory_pool_get_info(agent, pool.handle, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
    return access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

static uint64_t distance_to(hsa_agent_t gpu, struct pool pool) {
    if (!can_reach(gpu, pool))
        return UNREACHABLE;
    uint32_t hops = 0;
    hsa_amd_memory_pool_link_info_t links[MOST_HOPS] = {0};
    percycle_hsa.amd_agent_memory_pool_get_info(gpu, pool.handle, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops);
    if (hops > 0 && hops <= MOST_HOPS)
        percycle_hsa.amd_agent_memory_pool_get_info(gpu, pool.handle, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links);
    uint64_t distance = 0;
    for (size_t i = 0; i < MOST_HOPS; i++)
        distance += links[i].numa_distance;
    return distance;
}

struct nearest {
    hsa_agent_t gpu, cpu;
    struct agent_pools pools;
    uint64_t distance;
};

static hsa_status_t consider_cpu(hsa_agent_t agent, void *data) {
    struct nearest *nearest = data;
    if (!percycle_hsa_agent_is(agent, HSA_DEVICE_TYPE_CPU))
        return HSA_STATUS_SUCCESS;
    struct agent_pools pools = percycle_hsa_read_pools(agent);
    uint64_t distance = distance_to(nearest->gpu, pools.kernarg);
    if (distance < nearest->distance)
        *nearest = (struct nearest){nearest->gpu, agent, pools, distance};
    return HSA_STATUS_SUCCESS;
}

bool percycle_hsa_choose_pools(hsa_agent_t gpu, struct placement *placement, struct problem *problem) {
    struct nearest host = {.gpu = gpu, .distance = UNREACHABLE};
    percycle_hsa.iterate_agents(consider_cpu, &host);
    if (host.distance == UNREACHABLE)
        return PROBLEM(problem, "the HSA runtime has no memory for kernel arguments that this GPU can reach");

    struct pool own = percycle_hsa_read_pools(gpu).coarse;
    placement->cpu = host.cpu;
    placement->kernarg = host.pools.kernarg;
    placement->staging = can_reach(gpu, host.pools.fine) ? host.pools.fine : host.pools.kernarg;
    /* Some integrated GPUs have no memory of their own. */
    placement->buffers = own.bytes ? own : can_reach(gpu, host.pools.coarse) ? host.pools.coarse : placement->staging;
    placement->cpu_reaches_buffers = can_reach(host.cpu, placement->buffers);
    return true;
}
