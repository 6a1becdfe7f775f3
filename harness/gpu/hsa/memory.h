/* Buffers, and copies to and from them. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_MEMORY_H
#define PERCYCLE_HARNESS_GPU_HSA_MEMORY_H

#include "harness/gpu/hsa/device.h"

struct hsa_buffer {
    struct gpu_buffer base;
    void *address; /* for the GPU */
};

/* Returns memory that the GPU may use, and the CPU too where it can, or NULL on failure. */
void *percycle_hsa_allocate_from(struct hsa_device *device, const struct pool *pool, size_t bytes,
                                 struct problem *problem);

/* These are the back end's `allocate`, `free_buffer` and `copy`. */
struct gpu_buffer *percycle_hsa_allocate(struct gpu_device *base, size_t bytes, uint64_t deadline_ns,
                                         struct problem *problem);
void percycle_hsa_free_buffer(struct gpu_buffer *buffer);
bool percycle_hsa_copy(const struct gpu_copy *copy, uint64_t deadline_ns, struct gpu_times *times,
                       struct problem *problem);

#endif
