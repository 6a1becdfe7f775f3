#include "harness/gpu/hsa/agent.h"

#include "harness/gpu/hsa/pools.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { AGENT_NAME_SIZE = 64 };

uint32_t percycle_hsa_agent_number(hsa_agent_t agent, int attribute) {
    uint32_t number = 0;
    return percycle_hsa.agent_get_info(agent, (hsa_agent_info_t)attribute, &number) == HSA_STATUS_SUCCESS ? number : 0;
}

bool percycle_hsa_agent_is(hsa_agent_t agent, hsa_device_type_t type) {
    hsa_device_type_t found;
    return percycle_hsa.agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &found) == HSA_STATUS_SUCCESS && found == type;
}

struct search {
    unsigned index, count;
    hsa_agent_t *gpu;
};

static hsa_status_t count_gpu(hsa_agent_t agent, void *data) {
    struct search *search = data;
    if (percycle_hsa_agent_is(agent, HSA_DEVICE_TYPE_GPU) && search->count++ == search->index)
        *search->gpu = agent;
    return HSA_STATUS_SUCCESS;
}

bool percycle_hsa_find_gpu(unsigned index, hsa_agent_t *gpu, struct problem *problem) {
    struct search search = {.index = index, .gpu = gpu};
    if (!percycle_hsa_check(percycle_hsa.iterate_agents(count_gpu, &search), "list the HSA agents", problem))
        return false;
    Dl_info runtime = {.dli_fname = "the runtime"};
    if (search.count == 0) {
        dladdr((void *)percycle_hsa.init, &runtime);
        return PROBLEM(problem,
                       "no HSA device: %s lists no GPU. It leaves out one that is newer than itself (put a newer "
                       "runtime on LD_LIBRARY_PATH), "
                       "hidden by ROCR_VISIBLE_DEVICES, or behind a /dev/dri/renderD* without permission",
                       runtime.dli_fname);
    }
    return index < search.count ||
           PROBLEM(problem, "no HSA device %u: the runtime lists %u, counted from 0", index, search.count);
}

bool percycle_hsa_read_facts(hsa_agent_t gpu, struct gpu_facts *facts, struct problem *problem) {
    char processor[AGENT_NAME_SIZE + 1] = "", product[AGENT_NAME_SIZE + 1] = "";
    if (!percycle_hsa_check(percycle_hsa.agent_get_info(gpu, HSA_AGENT_INFO_NAME, processor), "read the HSA agent",
                            problem))
        return false;
    if (!percycle_hsa_agent_is(gpu, HSA_DEVICE_TYPE_GPU))
        return PROBLEM(problem, "the HSA agent '%s' is not a GPU", processor);

    struct agent_pools pools = percycle_hsa_read_pools(gpu);
    *facts = (struct gpu_facts){
        .units = percycle_hsa_agent_number(gpu, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT),
        .rated_mhz = percycle_hsa_agent_number(gpu, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY),
        .memory_bytes = pools.coarse.bytes,
        .largest_buffer_bytes = pools.coarse.largest_allocation,
        .local_bytes = pools.group.bytes,
        .largest_group = percycle_hsa_agent_number(gpu, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE),
    };
    uint16_t sides[GPU_DIMENSIONS] = {0};
    percycle_hsa.agent_get_info(gpu, HSA_AGENT_INFO_WORKGROUP_MAX_DIM, sides);
    for (size_t axis = 0; axis < GPU_DIMENSIONS; axis++)
        facts->largest_group_sizes[axis] = sides[axis];

    percycle_hsa.agent_get_info(gpu, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_PRODUCT_NAME, product);
    if (*product && strcmp(product, processor) != 0)
        snprintf(facts->name, sizeof facts->name, "%s (%s)", product, processor);
    else
        snprintf(facts->name, sizeof facts->name, "%s", processor);
    return true;
}

static hsa_status_t add_target(hsa_isa_t isa, void *data) {
    struct gpu_targets *targets = data;
    char name[HSA_TARGET_SIZE] = "";
    uint32_t length = 0;
    hsa_status_t status = percycle_hsa.isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length);
    if (status != HSA_STATUS_SUCCESS || length >= sizeof name || targets->count == HSA_MOST_TARGETS)
        return status;
    status = percycle_hsa.isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name);
    snprintf(targets->names[targets->count++], HSA_TARGET_SIZE, "%s", percycle_without_triple(name));
    return status;
}

bool percycle_hsa_read_targets(hsa_agent_t gpu, struct gpu_targets *targets, struct problem *problem) {
    *targets = (struct gpu_targets){0};
    return percycle_hsa_check(percycle_hsa.agent_iterate_isas(gpu, add_target, targets), "read the GPU's target",
                              problem);
}
