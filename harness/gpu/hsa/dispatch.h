/* The profiling queue, and the AQL packets that go on it. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_DISPATCH_H
#define PERCYCLE_HARNESS_GPU_HSA_DISPATCH_H

#include "harness/gpu/hsa/device.h"

bool percycle_hsa_create_queue(struct hsa_device *device, struct problem *problem);

bool percycle_hsa_dispatch(struct gpu_kernel *base, const struct gpu_launch *launch, size_t count, uint64_t deadline_ns,
                           struct gpu_times *times, struct problem *problem);

#endif
