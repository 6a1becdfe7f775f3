/* Checks the ELF tables of a code object. ROCr's loader trusts them, and crashes on a file that is cut short. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_ELF_CHECK_H
#define PERCYCLE_HARNESS_GPU_HSA_ELF_CHECK_H

#include "base/arena.h"
#include "base/problem.h"
#include "harness/gpu/hsa/message_pack.h"

struct amdgpu_elf {
    struct arena *arena; /* from the caller */
    unsigned version;
    struct {
        struct span *items;
        size_t count;
    } metadata; /* a note for each file that was linked in */
};

/* Returns whether the file is sound, and fills in `found`. The problem continues a sentence: "... is cut short". */
bool percycle_check_amdgpu_elf(struct span file, struct amdgpu_elf *found, struct problem *problem);

#endif
