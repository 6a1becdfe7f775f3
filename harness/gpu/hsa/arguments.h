/* Lays out a kernel's arguments, the hidden ones too, at the offsets that its metadata gives. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_ARGUMENTS_H
#define PERCYCLE_HARNESS_GPU_HSA_ARGUMENTS_H

#include "harness/gpu/hsa/code_object.h"
#include "harness/gpu/hsa/runtime.h"

struct arguments {
    const struct object_kernel *kernel;
    struct gpu_parameter *parameters; /* for the first `count` of the kernel's arguments; hidden ones follow */
    size_t count;
    uint64_t *local_bytes; /* of each parameter */
    uint8_t *block;        /* `kernarg_bytes` long */
};

/* Fills in `arguments` for the kernel. Returns false if it needs something that only a language's runtime can give. */
bool percycle_hsa_plan_arguments(struct arguments *arguments, const struct object_kernel *kernel, struct arena *arena,
                                 struct problem *problem);

/* Stores one argument for the next launch, and returns whether it could. */
bool percycle_hsa_store_argument(struct arguments *arguments, size_t index, const struct gpu_argument *argument,
                                 struct problem *problem);

/* Fills in what depends on the launch. Returns the local memory that a group needs, with the kernel's `fixed_bytes`. */
uint64_t percycle_hsa_complete_arguments(struct arguments *arguments, const struct gpu_launch *launch,
                                         const hsa_queue_t *queue, uint64_t fixed_bytes);

#endif
