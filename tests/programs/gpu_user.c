/* The GPU API outside a benchmark. */
#include "tests/programs/gpu_kernels.h"
#include "tests/programs/scenarios.h"

#include <errno.h>

static percycle_gpu *open_or_skip(void) {
    percycle_gpu *gpu = percycle_gpu_open(NULL, "opencl");
    if (!gpu)
        exit(77);
    return gpu;
}

static void runs(void) {
    enum { WIDTH = 8, HEIGHT = 4, COUNT = WIDTH * HEIGHT };
    errno = EDOM;
    percycle_gpu *gpu = open_or_skip();
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &test_kernels, "add");
    int values[COUNT] = {0, 100}, amount = 7;
    percycle_gpu_buffer *buffer = percycle_gpu_alloc(gpu, sizeof values);
    percycle_gpu_write(buffer, sizeof(int), &values[1], sizeof(int));
    percycle_gpu_set_buffer(kernel, 0, buffer);
    percycle_gpu_set_value(kernel, 1, &amount, sizeof amount);
    for (int i = 0; i < 3; i++)
        PROFILE("step",
                percycle_gpu_run(kernel, percycle_gpu_xyz(WIDTH, HEIGHT, 1), percycle_gpu_xyz(4, 2, 0), .ops = COUNT));
    REQUIRE(percycle_gpu_read(buffer, 0, values, sizeof values) == 0 && errno == EDOM);
    for (int i = 0; i < COUNT; i++)
        REQUIRE(values[i] == (i == 1 ? 121 : 21));
    REQUIRE(strcmp(percycle_gpu_describe(gpu)->backend, "opencl") == 0 && !percycle_gpu_error()[0]);
    percycle_gpu_close(gpu);
}

static void loops(void) {
    percycle_gpu *gpu = open_or_skip();
    percycle_gpu_kernel *kernel = percycle_gpu_load_file(gpu, arguments[0], "nothing");
    REQUIRE(PROFILE_GPU_LOOP(kernel, 64, 32, .ops = 3) == 0);
}

static void lacks_a_device(void) {
    percycle_gpu *gpu = percycle_gpu_open_at(NULL, "opencl", 1000);
    fputs("opened\n", stderr);
    percycle_gpu_kernel *kernel = percycle_gpu_load(gpu, &test_kernels, "add");
    percycle_gpu_set_buffer(kernel, 0, percycle_gpu_alloc(gpu, 4));
    REQUIRE(!gpu && percycle_gpu_run(kernel, 1, 1) == -1 && percycle_gpu_describe(gpu)->units == 0);
    percycle_gpu_close(gpu);
    puts(percycle_gpu_error());
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        SCENARIO(runs), SCENARIO(loops), SCENARIO(lacks_a_device), {NULL, NULL}};
    (void)argc;
    return run_scenario(scenarios, argv);
}
