/* The kernels of kernels.cl, and the checks of their output. Every operation in them is correctly rounded, and the
 * references do the same ones in the same order, so a check allows no error at all. */
#ifndef KERNELS_GPU_H
#define KERNELS_GPU_H

#include <percycle/gpu_program.h>
#include <stdbool.h>
#include <stdint.h>

extern const percycle_gpu_program gpu_kernels;

enum {
    GPU_LANES = 4, /* elements that a work-item moves at a time */
    GPU_FMA_CHAINS = 8,
    GPU_FMA_STEPS = 64,  /* of each chain, in a lap */
    GPU_FMA_STARTS = 64, /* work-items this far apart work out the same */
};

/* Input in which neighbours differ, so that an element from the wrong place shows. */
void gpu_fill_floats(size_t n, float *values, uint32_t seed);
void gpu_fill_integers(size_t n, uint32_t *values, uint32_t seed);

bool gpu_triad_is_right(size_t n, const float *a, const float *b, const float *c, float scale);
bool gpu_fma_peak_is_right(size_t items, const float *out, float factor, float term, uint32_t laps);
bool gpu_reduce_is_right(size_t groups, const uint32_t *sums, size_t n, const uint32_t *values);

#endif
