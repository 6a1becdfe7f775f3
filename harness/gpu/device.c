/* Opens devices, and makes what they own. */
#include "harness/gpu/device.h"

#include "base/keep_errno.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_TIMEOUT_NS UINT64_C(60000000000)

percycle_gpu *percycle_gpu_device_open(const struct gpu_backend_list *list, struct gpu_host host, const char *backend,
                                       unsigned index) {
    KEEP_ERRNO;
    struct problem problem = {"out of memory"};
    percycle_gpu *gpu = calloc(1, sizeof *gpu);
    enum gpu_outcome outcome =
        gpu ? percycle_gpu_backends_open(list, backend, index, &gpu->backend, &gpu->device, &problem) : GPU_FAILED;
    if (outcome != GPU_DONE) {
        free(gpu);
        percycle_gpu_fail(&host, outcome, "%s", problem.text);
        return NULL;
    }
    const struct gpu_facts *facts = &gpu->device->facts;
    gpu->host = host;
    gpu->index = index;
    gpu->timeout_ns = host.bench ? UINT64_MAX : DEFAULT_TIMEOUT_NS;
    gpu->info = (percycle_gpu_info){gpu->backend->name, facts->name,          facts->is_cpu,       facts->units,
                                    facts->rated_mhz,   facts->largest_group, facts->memory_bytes, facts->local_bytes};
    return gpu;
}

static void close_device(percycle_gpu *gpu) {
    if (!gpu->device)
        return;
    for (size_t i = 0; i < gpu->kernels.count; i++)
        gpu->backend->free_kernel(gpu->kernels.items[i]);
    for (size_t i = 0; i < gpu->buffers.count; i++)
        gpu->backend->free_buffer(gpu->buffers.items[i]);
    gpu->backend->close(gpu->device);
    gpu->device = NULL;
}

void percycle_gpu_free(percycle_gpu *gpu) {
    close_device(gpu);
    percycle_arena_free(&gpu->arena);
    free(gpu);
}

void percycle_gpu_close(percycle_gpu *gpu) {
    KEEP_ERRNO;
    if (!gpu)
        return;
    if (gpu->host.bench)
        close_device(gpu);
    else
        percycle_gpu_free(gpu);
}

const percycle_gpu_info *percycle_gpu_describe(const percycle_gpu *gpu) {
    static const percycle_gpu_info nothing = {.backend = "", .name = ""};
    return gpu && gpu->device ? &gpu->info : &nothing;
}

void percycle_gpu_set_timeout(percycle_gpu *gpu, uint64_t timeout_ns) {
    if (gpu)
        gpu->timeout_ns = timeout_ns;
}

uint64_t percycle_gpu_deadline_ns(const percycle_gpu *gpu) {
    uint64_t deadline_ns = percycle_ns_from_now(gpu->timeout_ns);
    uint64_t cases_ns = gpu->host.deadline_ns ? *gpu->host.deadline_ns : 0;
    return cases_ns && cases_ns < deadline_ns ? cases_ns : deadline_ns;
}

static bool allocate(percycle_gpu *gpu, size_t bytes, percycle_gpu_buffer *buffer, struct problem *problem) {
    uint64_t largest = gpu->device->facts.largest_buffer_bytes;
    if (bytes == 0)
        return PROBLEM(problem, "a buffer cannot be empty");
    if (largest && bytes > largest)
        return PROBLEM(problem, "its largest buffer has %" PRIu64, largest);
    *buffer =
        (percycle_gpu_buffer){gpu, gpu->backend->allocate(gpu->device, bytes, percycle_gpu_deadline_ns(gpu), problem)};
    if (buffer->memory)
        ARENA_APPEND(&gpu->arena, gpu->buffers, buffer->memory);
    return buffer->memory != NULL;
}

percycle_gpu_buffer *percycle_gpu_alloc(percycle_gpu *gpu, size_t bytes) {
    KEEP_ERRNO;
    if (!percycle_gpu_is_usable(gpu, __func__))
        return NULL;
    struct problem problem = {"out of memory"};
    percycle_gpu_buffer *buffer = percycle_arena_alloc(&gpu->arena, sizeof *buffer);
    if (buffer && allocate(gpu, bytes, buffer, &problem))
        return buffer;
    percycle_gpu_fail(&gpu->host, GPU_FAILED, "cannot allocate %zu bytes on %s: %s", bytes, gpu->info.name,
                      problem.text);
    return NULL;
}
