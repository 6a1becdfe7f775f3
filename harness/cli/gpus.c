#include "harness/cli/gpus.h"

#include "base/json.h"
#include "harness/gpu/backends.h"

#include <math.h>
#include <string.h>

void percycle_gpus_find(struct result *result) {
    struct json_object *devices = percycle_json_set(result->context, "gpu_devices", json_object_new_array());
    struct json_object *absent = percycle_json_set(result->context, "gpu_absent", json_object_new_object());
    for (size_t i = 0; i < GPU_BACKENDS; i++) {
        const struct gpu_backend *backend = percycle_gpu_backends[i];
        struct gpu_device *device;
        struct problem problem;
        unsigned index = 0;
        enum gpu_outcome outcome;
        for (; (outcome = backend->open(index, &device, &problem)) == GPU_DONE; index++) {
            percycle_json_append(devices, percycle_gpu_facts_to_json(backend->name, &device->facts));
            backend->close(device);
        }
        if (index == 0 || outcome == GPU_FAILED)
            percycle_json_set_text(absent, backend->name, percycle_arena_text(&result->arena, "%s", problem.text));
    }
}

static const char *amount(struct arena *arena, const struct json_object *device, const char *key, double unit,
                          const char *name) {
    double value = percycle_json_number(device, key) / unit;
    return isnan(value) ? "" : percycle_arena_text(arena, ", %.0f %s", value, name);
}

struct texts percycle_gpus_describe(const struct result *result, struct arena *arena) {
    const struct json_object *devices = json_object_object_get(result->context, "gpu_devices");
    struct texts lines = {0};
    for (size_t i = 0; i < GPU_BACKENDS; i++) {
        const char *backend = percycle_gpu_backends[i]->name;
        for (size_t j = 0, index = 0; j < percycle_json_length(devices); j++) {
            const struct json_object *device = json_object_array_get_idx(devices, j);
            if (strcmp(percycle_json_text(device, "backend"), backend) == 0)
                ARENA_APPEND(arena, lines,
                             percycle_arena_text(arena, "%s %zu: %s%s%s%s%s", backend, index++,
                                                 percycle_json_text(device, "name"),
                                                 percycle_json_flag(device, "is_cpu") ? ", a CPU device" : "",
                                                 amount(arena, device, "units", 1, "compute units"),
                                                 amount(arena, device, "rated_mhz", 1, "MHz"),
                                                 amount(arena, device, "memory_bytes", 1 << 20, "MiB")));
        }
        const char *reason = percycle_json_text(json_object_object_get(result->context, "gpu_absent"), backend);
        if (reason)
            ARENA_APPEND(arena, lines, percycle_arena_text(arena, "%s: %s", backend, reason));
    }
    return lines;
}
