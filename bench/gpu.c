/* Each GPU kernel on each back end. A back end with no device skips its cases. */
#include "kernels/gpu/gpu.h"

#include <percycle_gpu.h>
#include <string.h>

#define BACKENDS "backend=hsa,opencl"

/* In elements of 4 bytes. The first fits in a GPU's last cache, and the second in none below 256 MiB. */
#define SIZES "n=1Mi,64Mi"

enum { GROUP = 256, GROUP_ELEMENTS = GROUP * GPU_LANES };

static percycle_gpu *open_gpu(percycle_bench *bench) {
    return percycle_gpu_open(bench, percycle_arg_text(bench, "backend"));
}

static percycle_gpu_buffer *pass(percycle_gpu *gpu, percycle_gpu_kernel *kernel, unsigned index, const void *values,
                                 size_t bytes) {
    percycle_gpu_buffer *buffer = percycle_gpu_alloc(gpu, bytes);
    if (values)
        percycle_gpu_write(buffer, 0, values, bytes);
    percycle_gpu_set_buffer(kernel, index, buffer);
    return buffer;
}

static void *fetch(percycle_bench *bench, percycle_gpu_buffer *buffer, size_t bytes) {
    void *values = percycle_alloc(bench, bytes);
    percycle_gpu_read(buffer, 0, values, bytes);
    return values;
}

static float *some_floats(percycle_bench *bench, size_t n, uint32_t seed) {
    float *values = percycle_alloc(bench, n * sizeof *values);
    gpu_fill_floats(n, values, seed);
    return values;
}

#define CHECK_SIZE(n)                                                                                                \
    percycle_check(bench, (n) > 0 && (n) % GROUP_ELEMENTS == 0 && (n) < SIZE_MAX / 16, "n must be a multiple of %d", \
                   GROUP_ELEMENTS)
#define WRONG "the output differs from the CPU's"

BENCH(gpu_empty, BACKENDS) {
    PROFILE_GPU_LOOP(percycle_gpu_load(open_gpu(bench), &gpu_kernels, "empty"), 1, 1);
}

BENCH(gpu_copy, BACKENDS, SIZES) {
    size_t n = percycle_arg(bench, "n"), bytes = n * sizeof(float);
    CHECK_SIZE(n);
    percycle_gpu *gpu = open_gpu(bench);
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &gpu_kernels, "copy");
    float *from = some_floats(bench, n, 1);
    percycle_gpu_buffer *to = pass(gpu, kernel, 0, NULL, bytes);
    pass(gpu, kernel, 1, from, bytes);
    percycle_gpu_run(kernel, n / GPU_LANES, GROUP);
    percycle_check(bench, memcmp(fetch(bench, to, bytes), from, bytes) == 0, WRONG);
    PROFILE_GPU_LOOP(kernel, n / GPU_LANES, GROUP, .bytes_read = bytes, .bytes_written = bytes);
}

BENCH(gpu_triad, BACKENDS, SIZES) {
    size_t n = percycle_arg(bench, "n"), bytes = n * sizeof(float);
    CHECK_SIZE(n);
    percycle_gpu *gpu = open_gpu(bench);
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &gpu_kernels, "triad");
    float *b = some_floats(bench, n, 1), *c = some_floats(bench, n, 2), scale = 3;
    percycle_gpu_buffer *a = pass(gpu, kernel, 0, NULL, bytes);
    pass(gpu, kernel, 1, b, bytes);
    pass(gpu, kernel, 2, c, bytes);
    percycle_gpu_set_value(kernel, 3, &scale, sizeof scale);
    percycle_gpu_run(kernel, n / GPU_LANES, GROUP);
    percycle_check(bench, gpu_triad_is_right(n, fetch(bench, a, bytes), b, c, scale), WRONG);
    PROFILE_GPU_LOOP(kernel, n / GPU_LANES, GROUP, 2 * bytes, 2 * n, bytes);
}

/* Each compute unit gets `groups` groups, which is several times what it holds at once. */
BENCH(gpu_fma, BACKENDS, "groups=32", "laps=32") {
    percycle_gpu *gpu = open_gpu(bench);
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &gpu_kernels, "fma_peak");
    size_t items = percycle_arg(bench, "groups") * percycle_gpu_describe(gpu)->units * GROUP,
           bytes = items * sizeof(float);
    uint32_t laps = (uint32_t)percycle_arg(bench, "laps");
    float factor = 0.99999F, term = 0.25F;
    percycle_gpu_buffer *out = pass(gpu, kernel, 0, NULL, bytes);
    percycle_gpu_set_value(kernel, 1, &factor, sizeof factor);
    percycle_gpu_set_value(kernel, 2, &term, sizeof term);
    percycle_gpu_set_value(kernel, 3, &laps, sizeof laps);
    percycle_gpu_run(kernel, items, GROUP);
    percycle_check(bench, gpu_fma_peak_is_right(items, fetch(bench, out, bytes), factor, term, laps), WRONG);
    PROFILE_GPU_LOOP(kernel, items, GROUP, .ops = 2 * items * laps * GPU_FMA_STEPS * GPU_FMA_CHAINS,
                     .bytes_written = bytes);
}

BENCH(gpu_reduce, BACKENDS, SIZES) {
    size_t n = percycle_arg(bench, "n"), bytes = n * sizeof(uint32_t);
    CHECK_SIZE(n);
    percycle_gpu *gpu = open_gpu(bench);
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &gpu_kernels, "reduce");
    uint32_t *values = percycle_alloc(bench, bytes), laps = n / GROUP_ELEMENTS % 4 ? 1 : 4;
    gpu_fill_integers(n, values, 1);
    size_t groups = n / GROUP_ELEMENTS / laps, sum_bytes = groups * sizeof *values;
    percycle_gpu_buffer *sums = pass(gpu, kernel, 0, NULL, sum_bytes);
    pass(gpu, kernel, 1, values, bytes);
    percycle_gpu_set_value(kernel, 2, &laps, sizeof laps);
    percycle_gpu_set_local(kernel, 3, GROUP * sizeof *values);
    percycle_gpu_run(kernel, groups * GROUP, GROUP);
    percycle_check(bench, gpu_reduce_is_right(groups, fetch(bench, sums, sum_bytes), n, values), WRONG);
    PROFILE_GPU_LOOP(kernel, groups * GROUP, GROUP, bytes, n - groups, sum_bytes);
}

BENCH(gpu_transfer, BACKENDS, "to=device,host", "bytes=16Mi") {
    percycle_gpu *gpu = open_gpu(bench);
    size_t bytes = percycle_arg(bench, "bytes");
    float *values = some_floats(bench, bytes / sizeof(float) + 1, 1);
    percycle_gpu_buffer *buffer = percycle_gpu_alloc(gpu, bytes);
    percycle_gpu_write(buffer, 0, values, bytes);
    percycle_check(bench, memcmp(fetch(bench, buffer, bytes), values, bytes) == 0, "what came back differs");
    if (strcmp(percycle_arg_text(bench, "to"), "device") == 0)
        percycle_gpu_measure_write(buffer, 0, values, bytes);
    else
        percycle_gpu_measure_read(buffer, 0, values, bytes);
}
