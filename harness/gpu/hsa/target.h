/* AMDGPU target names: a processor and its features, as in "gfx90a:sramecc+:xnack-". */
#ifndef PERCYCLE_HARNESS_GPU_HSA_TARGET_H
#define PERCYCLE_HARNESS_GPU_HSA_TARGET_H

enum { HSA_MOST_TARGETS = 4, HSA_TARGET_SIZE = 128 };

/* What a GPU runs: its own target first, and then any generic one. */
struct gpu_targets {
    char names[HSA_MOST_TARGETS][HSA_TARGET_SIZE];
    unsigned count;
};

/* The part after "amdgcn-amd-amdhsa--". */
const char *percycle_without_triple(const char *name);

/* 0 if code for `target` does not run on the GPU. Otherwise, the more exactly it was made for it, the higher. */
unsigned percycle_rate_target(const char *target, const struct gpu_targets *gpu);

#endif
