/* What an AMDGPU code object says of itself and its kernels. It needs no runtime. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_CODE_OBJECT_H
#define PERCYCLE_HARNESS_GPU_HSA_CODE_OBJECT_H

#include "base/arena.h"
#include "harness/gpu/backend.h"

struct object_argument {
    const char *kind; /* "by_value", "global_buffer", "hidden_grid_dims", ... */
    const char *type; /* as in the source; may be empty */
    uint32_t offset, size, pointee_alignment;
};

struct object_kernel {
    const char *name, *symbol;
    struct object_argument *arguments; /* each lies within `kernarg_bytes` */
    size_t argument_count;
    uint32_t kernarg_bytes, largest_group, required_group[GPU_DIMENSIONS];
    bool has_dynamic_stack;
};

struct code_object {
    unsigned version;
    const char *target; /* "gfx90a:xnack+" */
    struct {
        struct object_kernel *items;
        size_t count;
    } kernels;
};

/* Checks the file and reads it into `arena`. The problem continues a sentence: "... is cut short". */
bool percycle_read_code_object(percycle_gpu_object file, struct arena *arena, struct code_object *object,
                               struct problem *problem);

/* Returns the kernel with that name or that descriptor's name, or NULL. */
const struct object_kernel *percycle_find_object_kernel(const struct code_object *object, const char *name);

#endif
