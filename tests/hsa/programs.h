/* kernels.cl, as clang builds it. */
#ifndef TESTS_HSA_PROGRAMS_H
#define TESTS_HSA_PROGRAMS_H

#include <percycle/gpu_program.h>

extern const percycle_gpu_program version_4;   /* gfx1030, gfx90a and gfx1100 */
extern const percycle_gpu_program version_5;   /* gfx90a */
extern const percycle_gpu_program unoptimised; /* gfx90a, version 5 */
extern const percycle_gpu_program with_xnack;  /* gfx90a:xnack+ */

/* An aligned copy that is never freed. If `old` is given, each one is replaced by `new`, of the same length. */
percycle_gpu_object edited(percycle_gpu_object object, const char *old, const char *new);

#endif
