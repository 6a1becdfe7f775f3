/* AMDGPU target names: a processor and its features, as in "gfx90a:sramecc+:xnack-". */
#ifndef PERCYCLE_HARNESS_GPU_HSA_TARGET_H
#define PERCYCLE_HARNESS_GPU_HSA_TARGET_H

enum { HSA_MOST_TARGETS = 4, HSA_TARGET_SIZE = 128 };

/* These are the targets that a GPU runs: its own first, and then any generic one. */
struct gpu_targets {
    char names[HSA_MOST_TARGETS][HSA_TARGET_SIZE];
    unsigned count;
};

/* Returns the part of `name` after "amdgcn-amd-amdhsa--". */
const char *percycle_without_triple(const char *name);

/* Returns 0 if code for `target` does not run on the GPU. Otherwise the number is higher, the more exactly the code was
 * made for it. */
unsigned percycle_rate_target(const char *target, const struct gpu_targets *gpu);

#endif
