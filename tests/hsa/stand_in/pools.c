/* A pool's handle is its owner and its flags. */
#include "tests/hsa/stand_in/stand_in.h"

enum {
    LOCAL = 0,
    FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT | FINE,
    COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    EXTENDED = 8, /* since ROCr 6 */
    FLAG_BITS = 4,
};

struct pool pool_of(hsa_amd_memory_pool_t handle) {
    struct pool pool = {handle.handle >> FLAG_BITS, handle.handle % (1 << FLAG_BITS)};
    REQUIRE(is_agent((hsa_agent_t){pool.owner}), "a pool that does not exist");
    return pool;
}

static bool owns(hsa_agent_t agent, uint32_t flags) {
    if (agent.handle == ACCELERATOR || (flags == EXTENDED && model.is_release_5))
        return false;
    return !is_gpu(agent) ? flags != LOCAL : flags == LOCAL || (flags != KERNARG && !model.is_apu);
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t memory_pool, void *data),
                                                void *data) {
    static const uint32_t order[] = {EXTENDED, FINE, LOCAL, KERNARG, COARSE}, count = sizeof order / sizeof *order;
    hsa_status_t status = is_agent(agent) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
    for (size_t i = 0; status == HSA_STATUS_SUCCESS && i < count; i++) {
        uint32_t flags = order[model.is_release_5 ? count - 1 - i : i];
        if (owns(agent, flags))
            status = callback((hsa_amd_memory_pool_t){agent.handle << FLAG_BITS | flags}, data);
    }
    return status;
}

size_t largest_allocation(struct pool pool) {
    return pool.flags == LOCAL ? 0 : pool.owner >= FIRST_GPU ? STAND_IN_GPU_BYTES : model.largest_host_allocation;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool, hsa_amd_memory_pool_info_t attribute,
                                          void *value) {
    ENTER();
    struct pool pool = pool_of(memory_pool);
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return ANSWER(hsa_amd_segment_t, pool.flags == LOCAL ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return ANSWER(uint32_t, pool.flags);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return ANSWER(bool, pool.flags != LOCAL);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: return ANSWER(size_t, largest_allocation(pool));
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return ANSWER(size_t, pool.flags == LOCAL ? STAND_IN_LOCAL_BYTES : STAND_IN_GPU_BYTES);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_amd_memory_pool_access_t access_to(struct pool pool, hsa_agent_t agent) {
    bool is_system = pool.owner < FIRST_GPU;
    if (agent.handle == pool.owner || (is_system && !is_gpu(agent)))
        return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
    return is_system || !model.has_small_bar ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                             : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value) {
    ENTER();
    struct pool pool = pool_of(memory_pool);
    if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
        return ANSWER(hsa_amd_memory_pool_access_t, access_to(pool, agent));
    if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS)
        return ANSWER(uint32_t, agent.handle != pool.owner);
    return ANSWER(hsa_amd_memory_pool_link_info_t,
                  (hsa_amd_memory_pool_link_info_t){.numa_distance = pool.owner == FAR_CPU ? 52 : 20});
}
