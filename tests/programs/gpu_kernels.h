/* Small kernels for the tests of the GPU API on OpenCL. */
#ifndef TESTS_GPU_KERNELS_H
#define TESTS_GPU_KERNELS_H

#include <percycle_gpu.h>

static const percycle_gpu_program test_kernels = {
    .name = "the test kernels",
    .source = "kernel void add(global int *values, int amount) {\n"
              "    values[get_global_id(0) + get_global_size(0) * get_global_id(1)] += SIGN amount;\n"
              "}\n"
              "kernel void spin(volatile global uint *state, ulong laps) {\n"
              "    for (ulong lap = 0; lap < laps; lap++) *state = *state * 3 + 1;\n"
              "}\n"
              "typedef struct { float x, y, z; } point;\n"
              "kernel void move(point by) {}\n"
              "kernel void paint(read_only image2d_t picture) {}\n"
              "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed(local int *room) {}\n",
    .options = "-DSIGN=+"};

#endif
