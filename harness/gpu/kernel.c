/* Loads kernels, and checks their arguments. */
#include "base/keep_errno.h"
#include "harness/gpu/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

percycle_gpu_kernel *percycle_gpu_load(percycle_gpu *gpu, const percycle_gpu_program *program, const char *name) {
    KEEP_ERRNO;
    if (!percycle_gpu_is_usable(gpu, __func__))
        return NULL;
    struct problem problem = {"percycle_gpu_load needs a program and a kernel's name"};
    struct gpu_kernel *code = NULL;
    char *log = NULL;
    enum gpu_outcome outcome =
        program && name ? gpu->backend->load(gpu->device, program, name, &code, &log, &problem) : GPU_FAILED;
    const char *kept_log = log && outcome != GPU_DONE ? percycle_arena_text(&gpu->arena, ": %s", log) : "";
    free(log);
    if (outcome != GPU_DONE) {
        percycle_gpu_fail(&gpu->host, outcome, "%s%s", problem.text, kept_log);
        return NULL;
    }
    ARENA_APPEND(&gpu->arena, gpu->kernels, code);
    percycle_gpu_kernel *kernel = percycle_arena_alloc(&gpu->arena, sizeof *kernel);
    if (kernel)
        *kernel = (percycle_gpu_kernel){
            gpu, code, percycle_arena_text(&gpu->arena, "%s", name),
            percycle_arena_alloc(&gpu->arena, (code->parameter_count + 1) * sizeof *kernel->arguments)};
    if (!gpu->arena.failed)
        return kernel;
    percycle_gpu_fail(&gpu->host, GPU_FAILED, "cannot load '%s': out of memory", name);
    return NULL;
}

/* Returns the file's bytes with a zero after them, or NULL with the cause in errno. */
static char *read_file(struct arena *arena, const char *path, size_t *size) {
    FILE *file = fopen(path, "re");
    struct stat status;
    char *bytes =
        file && fstat(fileno(file), &status) == 0 ? percycle_arena_alloc(arena, (size_t)status.st_size + 1) : NULL;
    *size = bytes ? fread(bytes, 1, (size_t)status.st_size, file) : 0;
    int error = errno;
    bytes = bytes && ferror(file) ? NULL : bytes;
    if (file)
        fclose(file);
    errno = error;
    return bytes;
}

percycle_gpu_kernel *percycle_gpu_load_file(percycle_gpu *gpu, const char *path, const char *name) {
    KEEP_ERRNO;
    if (!percycle_gpu_is_usable(gpu, __func__))
        return NULL;
    size_t size = 0;
    const char *bytes = read_file(&gpu->arena, path ? path : "", &size);

    if (!bytes || (gpu->backend->takes_source && strlen(bytes) < size)) {
        percycle_gpu_fail(&gpu->host, GPU_FAILED, "cannot load %s: %s", path ? path : "(null)",
                          bytes ? "the opencl back end takes OpenCL C in UTF-8, and this file holds something else"
                                : strerror(errno));
        return NULL;
    }
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *source =
        strncmp(bytes, byte_order_mark, strlen(byte_order_mark)) == 0 ? bytes + strlen(byte_order_mark) : bytes;
    return percycle_gpu_load(gpu, &(percycle_gpu_program){path, source, NULL, &(percycle_gpu_object){bytes, size}, 1},
                             name);
}

static bool fits(const percycle_gpu_kernel *kernel, unsigned index, const struct gpu_argument *argument,
                 struct problem *problem) {
    static const char *const needs[] = {[GPU_VALUE] = "a value, which percycle_gpu_set_value sets",
                                        [GPU_BUFFER] = "a buffer, which percycle_gpu_set_buffer sets",
                                        [GPU_LOCAL] = "local memory, which percycle_gpu_set_local sets"};
    if (index >= kernel->code->parameter_count)
        return PROBLEM(problem, "it has only %zu, counted from 0", kernel->code->parameter_count);
    const struct gpu_parameter *parameter = &kernel->code->parameters[index];
    if (parameter->kind != argument->kind)
        return PROBLEM(problem, "that is %s", needs[parameter->kind]);
    if (argument->kind == GPU_BUFFER && !argument->buffer)
        return PROBLEM(problem, "the buffer is NULL, or its device has been closed");
    if (argument->kind == GPU_BUFFER)
        return argument->buffer->device == kernel->code->device || PROBLEM(problem, "the buffer is another device's");
    if (argument->bytes == 0 || (argument->kind == GPU_VALUE && !argument->value))
        return PROBLEM(problem, "it was given %s", argument->bytes ? "NULL" : "0 bytes");
    return argument->kind == GPU_LOCAL || !parameter->bytes || parameter->bytes == argument->bytes ||
           PROBLEM(problem, "it has %zu bytes, not %zu", parameter->bytes, argument->bytes);
}

static int set(percycle_gpu_kernel *kernel, unsigned index, struct gpu_argument argument, const char *function) {
    KEEP_ERRNO;
    if (!percycle_gpu_is_usable(kernel ? kernel->gpu : NULL, function))
        return -1;
    /* After a failure it must not be launched with the value from before. */
    if (index < kernel->code->parameter_count)
        kernel->arguments[index] = (struct argument_state){0};
    struct problem problem;
    if (!fits(kernel, index, &argument, &problem) ||
        !kernel->gpu->backend->set_argument(kernel->code, index, &argument, &problem))
        return percycle_gpu_fail(&kernel->gpu->host, GPU_FAILED, "cannot set argument %u of '%s': %s", index,
                                 kernel->name, problem.text);
    kernel->arguments[index] = (struct argument_state){true, argument.kind == GPU_LOCAL ? argument.bytes : 0};
    return 0;
}

int percycle_gpu_set_buffer(percycle_gpu_kernel *kernel, unsigned index, percycle_gpu_buffer *buffer) {
    return set(kernel, index,
               (struct gpu_argument){GPU_BUFFER, .buffer = buffer && buffer->gpu->device ? buffer->memory : NULL},
               __func__);
}

int percycle_gpu_set_value(percycle_gpu_kernel *kernel, unsigned index, const void *value, size_t bytes) {
    return set(kernel, index, (struct gpu_argument){GPU_VALUE, value, .bytes = bytes}, __func__);
}

int percycle_gpu_set_local(percycle_gpu_kernel *kernel, unsigned index, size_t bytes) {
    return set(kernel, index, (struct gpu_argument){GPU_LOCAL, .bytes = bytes}, __func__);
}
