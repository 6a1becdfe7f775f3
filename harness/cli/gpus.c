#include "harness/cli/gpus.h"

#include "harness/runtime/gpu.h"

#include <math.h>
#include <string.h>

void percycle_gpus_find(struct result *result) {
    struct arena *arena = &result->arena;
    struct context *context = &result->context;
    /* Lists that are empty, and not absent, say that the search was made. */
    context->gpu_devices.items = percycle_arena_alloc(arena, 0);
    context->gpu_absent.items = percycle_arena_alloc(arena, 0);
    for (size_t i = 0; i < GPU_BACKENDS; i++) {
        const struct gpu_backend *backend = percycle_gpu_backends[i];
        struct gpu_device *device;
        struct problem problem;
        unsigned index = 0;
        enum gpu_outcome outcome;
        for (; (outcome = backend->open(index, &device, &problem)) == GPU_DONE; index++) {
            struct context_gpu gpu = percycle_gpu_context(backend->name, &device->facts);
            gpu.name = percycle_arena_text(arena, "%s", gpu.name);
            ARENA_APPEND(arena, context->gpu_devices, gpu);
            backend->close(device);
        }
        if (index == 0 || outcome == GPU_FAILED)
            ARENA_APPEND(arena, context->gpu_absent,
                         (struct named_text){backend->name, percycle_arena_text(arena, "%s", problem.text)});
    }
}

static const char *amount(struct arena *arena, double value, const char *unit) {
    return isnan(value) ? "" : percycle_arena_text(arena, ", %.0f %s", value, unit);
}

struct texts percycle_gpus_describe(const struct result *result, struct arena *arena) {
    const struct context *context = &result->context;
    struct texts lines = {0};
    for (size_t i = 0; i < GPU_BACKENDS; i++) {
        const char *backend = percycle_gpu_backends[i]->name;
        for (size_t j = 0, index = 0; j < context->gpu_devices.count; j++) {
            const struct context_gpu *gpu = &context->gpu_devices.items[j];
            if (strcmp(gpu->backend, backend) == 0)
                ARENA_APPEND(arena, lines,
                             percycle_arena_text(arena, "%s %zu: %s%s%s%s%s", backend, index++, gpu->name,
                                                 gpu->is_cpu == TRISTATE_TRUE ? ", a CPU device" : "",
                                                 amount(arena, gpu->units, "compute units"),
                                                 amount(arena, gpu->rated_mhz, "MHz"),
                                                 amount(arena, gpu->memory_bytes / (1 << 20), "MiB")));
        }
        for (size_t j = 0; j < context->gpu_absent.count; j++)
            if (strcmp(context->gpu_absent.items[j].name, backend) == 0)
                ARENA_APPEND(arena, lines,
                             percycle_arena_text(arena, "%s: %s", backend, context->gpu_absent.items[j].text));
    }
    return lines;
}
