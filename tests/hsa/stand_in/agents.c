/* Two CPU nodes, of which the second is nearer the GPUs; under release 7 an agent that is neither; and the GPUs. */
#include "tests/hsa/stand_in/stand_in.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 64 };

bool is_gpu(hsa_agent_t agent) {
    return agent.handle >= FIRST_GPU && agent.handle < FIRST_GPU + model.gpu_count;
}

bool is_agent(hsa_agent_t agent) {
    return is_gpu(agent) || agent.handle == FAR_CPU || agent.handle == NEAR_CPU ||
           (agent.handle == ACCELERATOR && !model.is_release_5);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data), void *data) {
    { ENTER(); }
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (hsa_agent_t agent = {1}; status == HSA_STATUS_SUCCESS && agent.handle < FIRST_GPU + model.gpu_count;
         agent.handle++)
        if (is_agent(agent))
            status = callback(agent, data);
    return status;
}

/* ROCr writes all 64 bytes. */
static hsa_status_t answer_name(char *value, const char *name) {
    memset(value, 0, NAME_SIZE);
    memcpy(value, name, strcspn(name, ":"));
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t get_gpu_info(int attribute, void *value) {
    switch (attribute) {
    case HSA_AGENT_INFO_NAME: return answer_name(value, model.targets.names[0]);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return answer_name(value, model.is_release_5 ? "" : "Stand-in");
    case HSA_AGENT_INFO_DEVICE: return ANSWER(hsa_device_type_t, HSA_DEVICE_TYPE_GPU);
    case HSA_AGENT_INFO_PROFILE: return ANSWER(hsa_profile_t, model.is_apu ? HSA_PROFILE_FULL : HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return ANSWER(uint32_t, 64);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return ANSWER(uint32_t, model.largest_queue);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return ANSWER(uint32_t, 1024);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        memcpy(value, (uint16_t[]){1024, 1024, 1024}, 3 * sizeof(uint16_t));
        return HSA_STATUS_SUCCESS;
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT: return ANSWER(uint32_t, STAND_IN_UNITS);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY: return ANSWER(uint32_t, STAND_IN_MHZ);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
    ENTER();
    if (!is_agent(agent))
        return HSA_STATUS_ERROR_INVALID_AGENT;
    if (is_gpu(agent))
        return get_gpu_info((int)attribute, value);
    if (attribute == HSA_AGENT_INFO_DEVICE)
        return ANSWER(hsa_device_type_t, agent.handle == ACCELERATOR ? HSA_DEVICE_TYPE_DSP : HSA_DEVICE_TYPE_CPU);
    return attribute == HSA_AGENT_INFO_NAME ? answer_name(value, "Host") : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t isa, void *data),
                                    void *data) {
    hsa_status_t status = is_gpu(agent) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
    for (unsigned i = 0; status == HSA_STATUS_SUCCESS && i < model.targets.count; i++)
        status = callback((hsa_isa_t){i + 1}, data);
    return status;
}

/* hsa.h promises no terminating zero. */
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
    ENTER();
    REQUIRE(isa.handle - 1 < model.targets.count, "an ISA that does not exist");
    char name[2 * HSA_TARGET_SIZE];
    int length = snprintf(name, sizeof name, "amdgcn-amd-amdhsa--%s", model.targets.names[isa.handle - 1]);
    if (attribute == HSA_ISA_INFO_NAME_LENGTH)
        return ANSWER(uint32_t, (uint32_t)length);
    if (attribute != HSA_ISA_INFO_NAME)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    memcpy(value, name, (size_t)length);
    return HSA_STATUS_SUCCESS;
}
