/* GPU cases on OpenCL: sound ones, and one for each mistake. */
#include "tests/programs/gpu_kernels.h"

#include <stdlib.h>
#include <string.h>

static percycle_gpu_kernel *spinner(percycle_bench *bench, uint64_t laps) {
    percycle_gpu *gpu = percycle_gpu_open(bench, "opencl");
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &test_kernels, "spin");
    percycle_gpu_set_buffer(kernel, 0, percycle_gpu_alloc(gpu, sizeof(uint32_t)));
    percycle_gpu_set_value(kernel, 1, &laps, sizeof laps);
    return kernel;
}

BENCH(spin) {
    PROFILE_GPU_LOOP(spinner(bench, getenv("SLOWER") ? 400000 : 20000), 1, 1, 3, 5, 7);
}

BENCH(on_the_cpu) {
    percycle_gpu_kernel *kernel = spinner(bench, 1);
    PROFILE_LOOP(percycle_gpu_run(kernel, 1, 1));
}

static void clear(void *buffer) {
    percycle_gpu_write(buffer, 0, &(int){0}, sizeof(int));
}

BENCH(prepared) {
    percycle_gpu *gpu = percycle_gpu_open(bench, "opencl");
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &test_kernels, "add");
    percycle_gpu_buffer *buffer = percycle_gpu_alloc(gpu, sizeof(int));
    int value = 5;
    percycle_gpu_set_buffer(kernel, 0, buffer);
    percycle_gpu_set_value(kernel, 1, &value, sizeof value);
    percycle_before_each(bench, clear, buffer);
    PROFILE_GPU_LOOP(kernel, 1, 1);
    percycle_gpu_read(buffer, 0, &value, sizeof value);
    percycle_check(bench, value == 5, "a launch was not prepared");
    percycle_gpu_close(gpu);
}

BENCH(hangs) {
    PROFILE_GPU_LOOP(spinner(bench, UINT64_MAX), 1, 1);
}

#define IS(word) (strcmp(percycle_arg_text(bench, "is"), word) == 0)

BENCH(mistake, "is=backend,source,name,index,kind,size,struct,image,unset,group,uneven,required,local,huge,range,"
               "closed,loops,output") {
    percycle_gpu *gpu = percycle_gpu_open(bench, IS("backend") ? "cuda" : "opencl");
    if (IS("source"))
        percycle_gpu_load(gpu, &(percycle_gpu_program){.source = "kernel void broken(void) { undeclared_thing = 1; }"},
                          "broken");
    if (IS("struct") || IS("image"))
        percycle_gpu_set_value(percycle_gpu_load(gpu, &test_kernels, IS("image") ? "paint" : "move"), 0, &(float){0},
                               sizeof(float));
    if (IS("required") || IS("local")) {
        percycle_gpu_kernel *fixed = percycle_gpu_load(gpu, &test_kernels, "fixed");
        percycle_gpu_set_local(fixed, 0, IS("local") ? 1 << 30 : 4);
        percycle_gpu_run(fixed, 16, IS("local") ? 8 : 16);
    }
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &test_kernels, IS("name") ? "subtract" : "add");
    percycle_gpu_buffer *buffer = percycle_gpu_alloc(gpu, IS("huge") ? SIZE_MAX / 2 : 64);
    int64_t amount = 1;
    percycle_gpu_write(buffer, IS("range") ? 60 : 0, &amount, sizeof amount);
    percycle_gpu_set_buffer(kernel, IS("index") ? 2 : IS("kind"), buffer);
    if (!IS("unset"))
        percycle_gpu_set_value(kernel, 1, &amount, IS("size") ? sizeof amount : sizeof(int));
    if (IS("closed"))
        percycle_gpu_close(gpu);
    PROFILE_GPU_LOOP(kernel, IS("group") ? 1 << 20 : 16, IS("group") ? 1 << 20 : IS("uneven") ? 5 : 4);
    percycle_check(bench, !IS("output"), "the output is wrong");
    PROFILE_GPU_LOOP(kernel, 16, 4);
}
