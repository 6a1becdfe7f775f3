#include "harness/gpu/hsa/arguments.h"

#include "harness/gpu/hsa/memory.h"

#include <hsa/amd_hsa_queue.h>
#include <string.h>
#include <sys/param.h>

#define HIDDEN "hidden_"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_argument(const struct object_kernel *kernel, const char *kind) {
    for (size_t i = 0; i < kernel->argument_count; i++)
        if (strcmp(kernel->arguments[i].kind, kind) == 0)
            return true;
    return false;
}

static bool check_services(const struct object_kernel *kernel, struct problem *problem) {
    static const struct {
        const char *kind, *service;
        bool is_certain;
    } services[] = {
        {HIDDEN "printf_buffer", "printf (it, or a kernel beside it, calls that)", true},
        {HIDDEN "hostcall_buffer", "calls to the host (printf, assert or a sanitizer)", false},
        {HIDDEN "heap_v1", "the device's heap (malloc or new)", false},
        {HIDDEN "default_queue", "enqueue_kernel", false},
    };
    /* Where a compiler cannot tell what is used, as at -O0, it lists everything. This one, which hardly any kernel
     * uses, gives that away. The others are then left NULL. */
    bool lists_everything = has_argument(kernel, HIDDEN "multigrid_sync_arg");
    for (size_t i = 0; i < sizeof services / sizeof *services; i++)
        if ((services[i].is_certain || !lists_everything) && has_argument(kernel, services[i].kind))
            return PROBLEM(problem, "kernel '%s' needs %s, which the hsa back end does not provide", kernel->name,
                           services[i].service);
    return true;
}

static bool describe_parameter(const struct object_argument *argument, struct gpu_parameter *parameter) {
    if (strcmp(argument->kind, "by_value") == 0)
        *parameter = (struct gpu_parameter){GPU_VALUE, argument->size};
    else if (strcmp(argument->kind, "global_buffer") == 0)
        *parameter = (struct gpu_parameter){GPU_BUFFER, 0};
    else if (strcmp(argument->kind, "dynamic_shared_pointer") == 0)
        *parameter = (struct gpu_parameter){GPU_LOCAL, 0};
    else
        return false;
    return true;
}

bool percycle_hsa_plan_arguments(struct arguments *arguments, const struct object_kernel *kernel, struct arena *arena,
                                 struct problem *problem) {
    size_t most = kernel->argument_count + 1;
    *arguments = (struct arguments){
        .kernel = kernel,
        .parameters = percycle_arena_alloc(arena, most * sizeof *arguments->parameters),
        .local_bytes = percycle_arena_alloc(arena, most * sizeof *arguments->local_bytes),
        .block = percycle_arena_alloc(arena, (size_t)kernel->kernarg_bytes + 1),
    };
    if (arena->failed)
        return PROBLEM(problem, "out of memory");
    for (size_t i = 0; i < kernel->argument_count && !starts_with(kernel->arguments[i].kind, HIDDEN); i++)
        if (!describe_parameter(&kernel->arguments[i], &arguments->parameters[arguments->count++]))
            return PROBLEM(problem, "argument %zu of kernel '%s' is of the kind '%s' (%s), which cannot be passed", i,
                           kernel->name, kernel->arguments[i].kind, kernel->arguments[i].type);
    return check_services(kernel, problem);
}

/* The host is little-endian, as the GPU is: the runtime exists for no other. */
static void store_number(struct arguments *arguments, size_t index, uint64_t number) {
    const struct object_argument *argument = &arguments->kernel->arguments[index];
    memcpy(arguments->block + argument->offset, &number, MIN(argument->size, sizeof number));
}

bool percycle_hsa_store_argument(struct arguments *arguments, size_t index, const struct gpu_argument *argument,
                                 struct problem *problem) {
    const struct object_argument *place = &arguments->kernel->arguments[index];
    if (argument->kind == GPU_LOCAL)
        arguments->local_bytes[index] = MIN(argument->bytes, UINT32_MAX);
    else if (argument->kind == GPU_BUFFER)
        store_number(arguments, index,
                     argument->buffer ? (uintptr_t)((struct hsa_buffer *)argument->buffer)->address : 0);
    else if (argument->bytes == place->size)
        memcpy(arguments->block + place->offset, argument->value, place->size);
    else
        return PROBLEM(problem, "argument %zu of kernel '%s' takes %u bytes, not %zu", index, arguments->kernel->name,
                       place->size, argument->bytes);
    return true;
}

/* Remainders and global offsets are 0, as is whatever only a language's runtime fills in. */
static uint64_t hidden_value(const char *kind, const struct gpu_launch *launch, const hsa_queue_t *queue,
                             uint64_t dynamic_local_bytes) {
    size_t axis = (size_t)(kind[strlen(kind) - 1] - 'x');
    if (axis < GPU_DIMENSIONS && starts_with(kind, HIDDEN "block_count_"))
        return launch->grid[axis] / launch->group[axis];
    if (axis < GPU_DIMENSIONS && starts_with(kind, HIDDEN "group_size_"))
        return launch->group[axis];
    if (strcmp(kind, HIDDEN "grid_dims") == 0)
        return launch->dimensions;
    if (strcmp(kind, HIDDEN "dynamic_lds_size") == 0)
        return dynamic_local_bytes;
    if (strcmp(kind, HIDDEN "queue_ptr") == 0)
        return (uintptr_t)queue;
    /* GPUs before gfx9 have no registers for these. */
    if (strcmp(kind, HIDDEN "private_base") == 0)
        return ((const amd_queue_t *)queue)->private_segment_aperture_base_hi;
    if (strcmp(kind, HIDDEN "shared_base") == 0)
        return ((const amd_queue_t *)queue)->group_segment_aperture_base_hi;
    return 0;
}

uint64_t percycle_hsa_complete_arguments(struct arguments *arguments, const struct gpu_launch *launch,
                                         const hsa_queue_t *queue, uint64_t fixed_bytes) {
    const struct object_kernel *kernel = arguments->kernel;
    uint64_t local_end = fixed_bytes;
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->parameters[i].kind != GPU_LOCAL)
            continue;
        uint64_t offset = roundup(local_end, kernel->arguments[i].pointee_alignment);
        store_number(arguments, i, offset);
        local_end = offset + arguments->local_bytes[i];
    }
    for (size_t i = arguments->count; i < kernel->argument_count; i++)
        store_number(arguments, i, hidden_value(kernel->arguments[i].kind, launch, queue, local_end - fixed_bytes));
    return local_end;
}
