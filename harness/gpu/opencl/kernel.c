/* Builds a kernel from OpenCL C, and sets its arguments. */
#include "harness/gpu/opencl/objects.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For the caller to free. NULL if it is empty. */
static char *build_log(cl_program built, cl_device_id id) {
    size_t size = 0;
    percycle_cl.GetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return NULL;
    percycle_cl.GetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size = strlen(log); size > 0 && isspace((unsigned char)log[size - 1]);)
        log[--size] = '\0';
    if (size == 0)
        free(log);
    return size ? log : NULL;
}

cl_program percycle_cl_build(const struct opencl_device *device, const percycle_gpu_program *program, char **log,
                             struct problem *problem) {
    const char *source = program->source;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    char *options;
    /* Only with this option does a runtime say which parameters are pointers. */
    if (asprintf(&options, "-cl-kernel-arg-info %s", program->options ? program->options : "") < 0)
        options = NULL;
    cl_program built = options ? percycle_cl.CreateProgramWithSource(device->context, 1, &source, NULL, &code) : NULL;
    code = built ? percycle_cl.BuildProgram(built, 1, &device->id, options, NULL, NULL) : code;
    free(options);
    if (code == CL_SUCCESS)
        return built;
    percycle_describe_problem(problem, "cannot build %s", program->name ? program->name : "the OpenCL program");
    percycle_cl_check(code, problem->text, problem);
    if (built) {
        *log = build_log(built, device->id);
        percycle_cl.ReleaseProgram(built);
    }
    return NULL;
}

static cl_kernel find_kernel(cl_program built, const percycle_gpu_program *program, const char *name,
                             struct problem *problem) {
    cl_int code;
    cl_kernel kernel = percycle_cl.CreateKernel(built, name, &code);
    char names[sizeof problem->text / 2] = "";
    if (code != CL_INVALID_KERNEL_NAME) {
        percycle_cl_check(code, "cannot make the kernel", problem);
        return kernel;
    }
    percycle_cl.GetProgramInfo(built, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
    for (char *at = names; (at = strchr(at, ';'));)
        *at = ' ';
    percycle_describe_problem(problem, "%s has no kernel '%s'%s%s",
                              program->name ? program->name : "the OpenCL program", name, names[0] ? "; it has: " : "",
                              names);
    return NULL;
}

#define ASK(key, variable) \
    percycle_cl.GetKernelWorkGroupInfo(handle, device->id, key, sizeof(variable), &(variable), NULL)

/* Takes over `handle`. */
static struct gpu_kernel *describe(struct opencl_device *device, const percycle_gpu_program *program, cl_kernel handle,
                                   struct problem *problem) {
    cl_uint count = 0;
    percycle_cl.GetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    struct opencl_kernel *kernel = calloc(1, sizeof *kernel + count * sizeof *kernel->parameters);
    bool ok = kernel || PROBLEM(problem, "out of memory");
    for (cl_uint i = 0; ok && i < count; i++)
        ok = percycle_cl_describe_parameter(device, program, handle, i, &kernel->parameters[i], problem);
    if (!ok) {
        percycle_cl.ReleaseKernel(handle);
        free(kernel);
        return NULL;
    }
    kernel->kernel = handle;
    kernel->base = (struct gpu_kernel){&device->base, kernel->parameters, .parameter_count = count};
    /* A kernel's own limit is left to the launch, since a runtime may state less than it accepts. */
    kernel->base.largest_group = device->base.facts.largest_group;
    ASK(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, kernel->base.required_group);
    ASK(CL_KERNEL_LOCAL_MEM_SIZE, kernel->base.local_bytes);
    return &kernel->base;
}

enum gpu_outcome percycle_cl_load_kernel(struct gpu_device *base, const percycle_gpu_program *program, const char *name,
                                         struct gpu_kernel **kernel, char **log, struct problem *problem) {
    struct opencl_device *device = (struct opencl_device *)base;
    if (!program->source) {
        percycle_describe_problem(problem, "%s has no OpenCL C source", program->name ? program->name : "the program");
        return GPU_ABSENT;
    }
    cl_program built = percycle_cl_build(device, program, log, problem);
    if (!built)
        return GPU_FAILED;
    cl_kernel handle = find_kernel(built, program, name, problem);
    percycle_cl.ReleaseProgram(built);
    *kernel = handle ? describe(device, program, handle, problem) : NULL;
    return *kernel ? GPU_DONE : GPU_FAILED;
}

void percycle_cl_free_kernel(struct gpu_kernel *base) {
    if (!((struct opencl_device *)base->device)->is_broken)
        percycle_cl.ReleaseKernel(((struct opencl_kernel *)base)->kernel);
    free(base);
}

bool percycle_cl_set_argument(struct gpu_kernel *base, size_t index, const struct gpu_argument *argument,
                              struct problem *problem) {
    bool is_buffer = argument->kind == GPU_BUFFER;
    cl_int code = percycle_cl.SetKernelArg(
        ((struct opencl_kernel *)base)->kernel, (cl_uint)index, is_buffer ? sizeof(cl_mem) : argument->bytes,
        is_buffer ? &((struct opencl_buffer *)argument->buffer)->memory : argument->value);
    if (code == CL_INVALID_ARG_SIZE)
        return PROBLEM(problem, "it does not have %zu bytes", argument->bytes);
    return percycle_cl_check(code, "the runtime refused it", problem);
}
