#include "kernels/chain/chain.h"

#include "kernels/isa.h"

/* `value` starts as `first`, in a register of the kind `home`, and `operand` holds the same. */
#define CHAIN(name, type, first, home, instruction)                                    \
    static void name(size_t laps) {                                                    \
        type value = (first);                                                          \
        do                                                                             \
            __asm__ volatile(".rept %c[steps]\n" instruction "\n.endr"                 \
                             : [value] "+&" home(value)                                \
                             : [operand] home((type)(first)), [steps] "i"(CHAIN_STEPS) \
                             : "cc", "memory");                                        \
        while (--laps);                                                                \
    }

#if defined(__x86_64__) || defined(__aarch64__)
static const void *const cell_that_points_at_itself = &cell_that_points_at_itself;
#endif

#if defined(__x86_64__)
CHAIN(add, long, 3, "r", "add %[operand], %[value]")
CHAIN(rotate, long, 3, "r", "rol $7, %[value]")
CHAIN(crc32, long, 3, "r", "crc32q %[operand], %[value]")
CHAIN(load, const void *, cell_that_points_at_itself, "r", "mov (%[value]), %[value]")
CHAIN(float_multiply, double, 1, "x", "mulsd %[operand], %[value]")
CHAIN(fused_multiply_add, double, 0, "x", "vfmadd213sd %[operand], %[operand], %[value]")

static bool has_crc32(void) {
    return __builtin_cpu_supports("sse4.2");
}

static bool has_fma(void) {
    return !isa_obstacle(ISA_AVX2);
}
#elif defined(__aarch64__)
CHAIN(add, long, 3, "r", "add %[value], %[value], %[operand]")
CHAIN(rotate, long, 3, "r", "ror %[value], %[value], #7")
CHAIN(load, const void *, cell_that_points_at_itself, "r", "ldr %[value], [%[value]]")
CHAIN(float_multiply, double, 1, "w", "fmul %d[value], %d[value], %d[operand]")
CHAIN(fused_multiply_add, double, 0, "w", "fmadd %d[value], %d[value], %d[operand], %d[operand]")
#endif

const struct chain chains[] = {
#if defined(__x86_64__) || defined(__aarch64__)
    {"add", add, NULL},
    {"rotate", rotate, NULL},
    {"load", load, NULL},
    {"float_multiply", float_multiply, NULL},
#endif
#if defined(__x86_64__)
    {"fma", fused_multiply_add, has_fma},
    {"crc32", crc32, has_crc32},
#elif defined(__aarch64__)
    {"fma", fused_multiply_add, NULL},
#endif
    {NULL, NULL, NULL},
};
