/* What an OpenCL kernel takes. Not every runtime checks an argument, and one that does not runs on junk. */
#include "harness/gpu/opencl/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 0 unless it is a built-in type. */
static size_t size_of_type(const char *name) {
    static const struct {
        const char *name;
        size_t bytes;
    } scalars[] = {{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"half", 2}, {"float", 4}, {"double", 8}};
    name += name[0] == 'u';
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        size_t length = strlen(scalars[i].name);
        if (strncmp(name, scalars[i].name, length) != 0)
            continue;
        char *rest;
        size_t lanes = strtoul(name + length, &rest, 10);
        return *rest || lanes > 16 ? 0 : scalars[i].bytes * (lanes == 3 ? 4 : lanes + !lanes);
    }
    return 0;
}

/* Only the compiler knows a typedef or a struct. It tells through the group size that a further kernel requires. */
static size_t ask_for_size(const struct opencl_device *device, const percycle_gpu_program *program, const char *type) {
    percycle_gpu_program probe = *program;
    char *source;
    if (asprintf(&source,
                 "%s\n\n__kernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) void percycle_size(void) {}\n",
                 program->source, type) < 0)
        return 0;
    probe.source = source;
    char *log = NULL;
    cl_program built = percycle_cl_build(device, &probe, &log, &(struct problem){""});
    cl_kernel kernel = built ? percycle_cl.CreateKernel(built, "percycle_size", NULL) : NULL;
    size_t sizes[GPU_DIMENSIONS] = {0};
    if (kernel) {
        percycle_cl.GetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes, sizes,
                                           NULL);
        percycle_cl.ReleaseKernel(kernel);
    }
    if (built)
        percycle_cl.ReleaseProgram(built);
    free(log);
    free(source);
    return sizes[0];
}

bool percycle_cl_describe_parameter(const struct opencl_device *device, const percycle_gpu_program *program,
                                    cl_kernel kernel, cl_uint index, struct gpu_parameter *parameter,
                                    struct problem *problem) {
    cl_kernel_arg_address_qualifier space;
    char type[GPU_NAME_SIZE] = "";
    percycle_cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    if (!percycle_cl_check(
            percycle_cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL),
            "cannot learn the kernel's parameters", problem))
        return false;
    /* Only images and pipes have a way of access. */
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    percycle_cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    if ((access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(type, '*') && space != CL_KERNEL_ARG_ADDRESS_PRIVATE) ||
        strcmp(type, "sampler_t") == 0)
        return PROBLEM(problem,
                       "argument %u (%s) is an image, a sampler or a pipe, which percycle cannot set; launch the "
                       "kernel yourself, and track it",
                       index, type);
    *parameter = (struct gpu_parameter){.kind = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? GPU_VALUE
                                                : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? GPU_LOCAL
                                                                                       : GPU_BUFFER};
    if (parameter->kind == GPU_VALUE)
        parameter->bytes = size_of_type(type) ? size_of_type(type) : ask_for_size(device, program, type);
    return true;
}
