#include "harness/gpu/backends.h"

#include "base/json.h"

#include <math.h>
#include <string.h>

#define LEFT_OUT(backend, package)                                                                                   \
    static enum gpu_outcome open_no_##backend(unsigned index, struct gpu_device **device, struct problem *problem) { \
        (void)index, (void)device;                                                                                   \
        percycle_describe_problem(problem, "percycle was built without the " #backend                                \
                                           " back end, which needs the headers in " package);                        \
        return GPU_ABSENT;                                                                                           \
    }                                                                                                                \
    const struct gpu_backend percycle_##backend##_backend = {#backend, .open = open_no_##backend};

#ifndef PERCYCLE_HAS_HSA
LEFT_OUT(hsa, "libhsa-runtime-dev")
#endif
#ifndef PERCYCLE_HAS_OPENCL
LEFT_OUT(opencl, "opencl-c-headers")
#endif

const struct gpu_backend *const percycle_gpu_backends[GPU_BACKENDS] = {&percycle_hsa_backend, &percycle_opencl_backend};

enum gpu_outcome percycle_open_gpu_device(const char *name, unsigned index, const struct gpu_backend **backend,
                                          struct gpu_device **device, struct problem *problem) {
    problem->text[0] = '\0';
    for (size_t i = 0; i < GPU_BACKENDS; i++) {
        *backend = percycle_gpu_backends[i];
        if (name && strcmp(name, (*backend)->name) != 0)
            continue;
        struct problem why;
        enum gpu_outcome outcome = (*backend)->open(index, device, &why);
        if (outcome != GPU_DONE)
            percycle_describe_problem(problem, "%s%s%s", problem->text, problem->text[0] ? "; " : "", why.text);
        if (outcome != GPU_ABSENT)
            return outcome;
    }
    if (problem->text[0])
        return GPU_ABSENT;
    percycle_describe_problem(problem, "there is no GPU back end '%s'; use hsa or opencl", name);
    return GPU_FAILED;
}

const char *percycle_gpu_title(char title[static GPU_TITLE_SIZE], const char *backend, const struct gpu_facts *facts) {
    snprintf(title, GPU_TITLE_SIZE, "%s (%s%s)", facts->name, backend, facts->is_cpu ? ", a CPU device" : "");
    return title;
}

struct json_object *percycle_gpu_facts_to_json(const char *backend, const struct gpu_facts *facts) {
    struct json_object *device = json_object_new_object();
    percycle_json_set_text(device, "backend", backend);
    percycle_json_set_text(device, "name", facts->name);
    percycle_json_set_flag(device, "is_cpu", facts->is_cpu);
    percycle_json_set_number(device, "units", facts->units ? (double)facts->units : NAN);
    percycle_json_set_number(device, "rated_mhz", facts->rated_mhz ? (double)facts->rated_mhz : NAN);
    percycle_json_set_number(device, "memory_bytes", facts->memory_bytes ? (double)facts->memory_bytes : NAN);
    return device;
}

void percycle_list_gpu_device(struct result *result, struct json_object *device) {
    struct json_object *list = percycle_json_member(result->context, "gpu_devices", json_type_array);
    list = list ? list : percycle_json_set(result->context, "gpu_devices", json_object_new_array());
    for (size_t i = 0; i < percycle_json_length(list); i++) {
        if (json_object_equal(json_object_array_get_idx(list, i), device)) {
            json_object_put(device);
            return;
        }
    }
    percycle_json_append(list, device);
}
