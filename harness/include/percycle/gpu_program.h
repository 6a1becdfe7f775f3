/**
 * @file
 * GPU code, in the forms that the back ends load. CMake's `percycle_add_gpu_program` makes one from an OpenCL C file.
 */
#ifndef PERCYCLE_GPU_PROGRAM_H
#define PERCYCLE_GPU_PROGRAM_H

#include <stddef.h>

/** A linked AMDGPU code object (a `.hsaco` file) of version 4 or 5. It names its own target. */
typedef struct percycle_gpu_object {
    const void *bytes; /**< The whole file, at any alignment. */
    size_t size;       /**< Its length. */
} percycle_gpu_object;

/** The same kernels for each back end. A back end whose form is missing skips the case. */
typedef struct percycle_gpu_program {
    const char *name;                   /**< What messages call it, or NULL. */
    const char *source;                 /**< OpenCL C for the `opencl` back end, or NULL. */
    const char *options;                /**< Options for the OpenCL compiler, or NULL. */
    const percycle_gpu_object *objects; /**< For the `hsa` back end, which takes the one that fits its GPU. */
    size_t object_count;                /**< How many `objects` there are. */
} percycle_gpu_program;

#endif
