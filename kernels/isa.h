/* Instruction sets. Each kernel has a table of variants with one entry for each, which is NULL where none was built. */
#ifndef KERNELS_ISA_H
#define KERNELS_ISA_H

#include <stdbool.h>

/* From slowest to fastest. */
enum isa { ISA_SCALAR, ISA_NEON, ISA_AVX2, ISA_AVX512, ISAS };

/* Every name, as a benchmark's axis. */
#define ISA_AXIS "isa=scalar,avx2,avx512,neon"

#if defined(__x86_64__)
#define ISA_VARIANTS_OF(reference, kernel) \
    { [ISA_SCALAR] = (reference), [ISA_AVX2] = kernel##_avx2, [ISA_AVX512] = kernel##_avx512 }
#elif defined(__aarch64__)
#define ISA_VARIANTS_OF(reference, kernel) \
    { [ISA_SCALAR] = (reference), [ISA_NEON] = kernel##_neon }
#else
#define ISA_VARIANTS_OF(reference, kernel) \
    { [ISA_SCALAR] = (reference) }
#endif

#define ISA_VARIANTS(kernel) ISA_VARIANTS_OF(kernel##_reference, kernel)

const char *isa_name(enum isa isa);

/* ISAS for a name that is none. */
enum isa isa_by_name(const char *name);

/* Why this CPU cannot run it, or NULL if it can. */
const char *isa_obstacle(enum isa isa);

/* The fastest that this CPU can run. */
enum isa isa_best(void);

#endif
