#include "harness/gpu/hsa/memory.h"

#include "counters/ticks.h"
#include "harness/gpu/hsa/times.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A GPU cannot reach ordinary memory, so copies pass through pinned memory, in pieces of at most these sizes. */
enum { COPIED_PIECE = 256 << 20, ZEROED_PIECE = 16 << 20 };

void *percycle_hsa_allocate_from(struct hsa_device *device, const struct pool *pool, size_t bytes,
                                 struct problem *problem) {
    void *address = NULL;
    hsa_status_t status = percycle_hsa.amd_memory_pool_allocate(pool->handle, MAX(bytes, 1), 0, &address);
    if (status != HSA_STATUS_SUCCESS) {
        percycle_describe_problem(problem, "cannot allocate %zu bytes from a GPU memory pool of %zu: %s", bytes,
                                  pool->bytes, percycle_hsa_status_text(status));
        return NULL;
    }
    hsa_agent_t agents[] = {device->gpu, device->placement.cpu};
    bool with_cpu = pool != &device->placement.buffers || device->placement.cpu_reaches_buffers;
    if (percycle_hsa_check(percycle_hsa.amd_agents_allow_access(with_cpu ? 2 : 1, agents, NULL, address),
                           "give the GPU access to memory", problem))
        return address;
    percycle_hsa.amd_memory_pool_free(address);
    return NULL;
}

/* Returns how many bytes go in one piece, or 0 on failure. */
static size_t prepare_staging(struct hsa_device *device, size_t wanted, struct problem *problem) {
    size_t bytes = MIN(wanted, device->placement.staging.largest_allocation);
    if (bytes > device->staging_bytes) {
        if (device->staging)
            percycle_hsa.amd_memory_pool_free(device->staging);
        device->staging = percycle_hsa_allocate_from(device, &device->placement.staging, bytes, problem);
        device->staging_bytes = device->staging ? bytes : 0;
    }
    return device->staging ? bytes : 0;
}

/* Between the staging memory and `address`. `times` is left with `start` at 0 if the runtime timed nothing. */
static bool move_piece(struct hsa_device *device, enum gpu_direction direction, void *address, size_t bytes,
                       uint64_t deadline_ns, struct gpu_times *times, struct problem *problem) {
    if (!percycle_hsa_arm_signal(&device->copy_signal, problem))
        return false;
    /* Both agents must reach both sides. Naming the CPU lets the runtime use a DMA engine. */
    hsa_agent_t gpu = device->gpu, host = device->placement.cpu_reaches_buffers ? device->placement.cpu : gpu;
    hsa_signal_t done = device->copy_signal;
    *times = (struct gpu_times){0};
    times->queued = times->submitted = percycle_hsa_now_ns(device->tick_rate);

    times->seen_ns = percycle_now_ns();

    percycle_hsa_begin_work(&device->monitor);
    hsa_status_t status =
        direction == GPU_TO_DEVICE
            ? percycle_hsa.amd_memory_async_copy(address, gpu, device->staging, host, bytes, 0, NULL, done)
            : percycle_hsa.amd_memory_async_copy(device->staging, host, address, gpu, bytes, 0, NULL, done);
    bool ok = percycle_hsa_check(status, "start a copy", problem) &&
              percycle_hsa_wait(&device->monitor, done, deadline_ns, "a copy", problem);
    percycle_hsa_end_work(&device->monitor);
    return ok;
}

/* hsa_amd_memory_fill would wait without a deadline. */
static bool zero(struct hsa_device *device, char *address, size_t bytes, uint64_t deadline_ns,
                 struct problem *problem) {
    size_t piece = prepare_staging(device, MIN(MAX(bytes, 1), ZEROED_PIECE), problem);
    if (piece == 0)
        return false;
    memset(device->staging, 0, piece);
    struct gpu_times unused;
    for (size_t done = 0; done < bytes; done += piece)
        if (!move_piece(device, GPU_TO_DEVICE, address + done, MIN(piece, bytes - done), deadline_ns, &unused, problem))
            return false;
    return true;
}

struct gpu_buffer *percycle_hsa_allocate(struct gpu_device *base, size_t bytes, uint64_t deadline_ns,
                                         struct problem *problem) {
    struct hsa_device *device = hsa_device_of(base);
    if (!percycle_hsa_is_healthy(&device->monitor, problem))
        return NULL;
    struct hsa_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        percycle_describe_problem(problem, "out of memory");
        return NULL;
    }
    buffer->base = (struct gpu_buffer){base, bytes};
    buffer->address = percycle_hsa_allocate_from(device, &device->placement.buffers, bytes, problem);
    if (buffer->address && zero(device, buffer->address, bytes, deadline_ns, problem))
        return &buffer->base;
    percycle_hsa_free_buffer(&buffer->base);
    return NULL;
}

void percycle_hsa_free_buffer(struct gpu_buffer *buffer) {
    void *address = ((struct hsa_buffer *)buffer)->address;
    if (address && !hsa_device_of(buffer->device)->monitor.has_failed)
        percycle_hsa.amd_memory_pool_free(address);
    free(buffer);
}

bool percycle_hsa_copy(const struct gpu_copy *copy, uint64_t deadline_ns, struct gpu_times *times,
                       struct problem *problem) {
    struct hsa_device *device = hsa_device_of(copy->buffer->device);
    *times = (struct gpu_times){0};
    if (!percycle_hsa_is_healthy(&device->monitor, problem))
        return false;
    size_t piece = prepare_staging(device, MIN(copy->bytes, COPIED_PIECE), problem);
    if (piece == 0)
        return false;

    char *address = (char *)((struct hsa_buffer *)copy->buffer)->address + copy->offset, *host = copy->host;
    struct gpu_times whole = {0}, part;
    /* ROCr makes an engine at its first use, and turns profiling on only for those that exist. Zeroing has made the
     * other. */
    if (copy->direction == GPU_TO_HOST && !device->has_read &&
        !move_piece(device, GPU_TO_HOST, address, 1, deadline_ns, &part, problem))
        return false;
    device->has_read |= copy->direction == GPU_TO_HOST;
    bool is_timed = percycle_hsa.amd_profiling_async_copy_enable(true) == HSA_STATUS_SUCCESS;
    for (size_t done = 0; done < copy->bytes; done += piece) {
        size_t bytes = MIN(piece, copy->bytes - done);
        if (copy->direction == GPU_TO_DEVICE)
            memcpy(device->staging, host + done, bytes);
        if (!move_piece(device, copy->direction, address + done, bytes, deadline_ns, &part, problem))
            return false;
        if (copy->direction == GPU_TO_HOST)
            memcpy(host + done, device->staging, bytes);

        is_timed = is_timed && percycle_hsa_time_copy(device->gpu, device->copy_signal, device->tick_rate, &part);
        /* An engine that stamps nothing leaves the last copy's times in the signal. */
        is_timed = is_timed && part.end != device->last_copy_end;
        device->last_copy_end = part.end;
        /* The host's work between two pieces is left out. */
        if (done == 0)
            whole = part;
        else
            whole.end += part.end - part.start;
    }
    percycle_hsa_order_times(&whole);
    if (is_timed)
        *times = whole;
    return true;
}
