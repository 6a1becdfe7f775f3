#include "kernels/isa.h"

#include <string.h>

const char *isa_name(enum isa isa) {
    static const char *const names[ISAS] = {"scalar", "neon", "avx2", "avx512"};
    return names[isa];
}

enum isa isa_by_name(const char *name) {
    enum isa isa = ISA_SCALAR;
    while (isa < ISAS && strcmp(name, isa_name(isa)) != 0)
        isa++;
    return isa;
}

const char *isa_obstacle(enum isa isa) {
    bool has_avx2 = false, has_avx512 = false, has_neon = false;
#if defined(__x86_64__)
    has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
#elif defined(__aarch64__)
    has_neon = true;
#endif
    switch (isa) {
    case ISA_SCALAR: return NULL;
    case ISA_NEON: return has_neon ? NULL : "this CPU has no NEON";
    case ISA_AVX2: return has_avx2 ? NULL : "this CPU has no AVX2 with FMA";
    case ISA_AVX512: return has_avx512 ? NULL : "this CPU has no AVX-512 (F and BW)";
    default: return "there is no instruction set of that name";
    }
}

enum isa isa_best(void) {
    enum isa isa = ISAS - 1;
    while (isa_obstacle(isa))
        isa--;
    return isa;
}
