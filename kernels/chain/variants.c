#include "kernels/chain/chain.h"

#include "kernels/isa.h"
#include "kernels/unrolled.h"

#include <percycle/barriers.h>

/* As many as the registers hold. It must reach an instruction's latency times its units. */
#ifdef __aarch64__
enum { ABREAST = 24 };
#else
enum { ABREAST = 12 };
#endif

/* `value` starts as `first`, in a register of the kind `home`, and `operand` holds the same. */
#define LONE_CHAIN(name, type, first, home, instruction)                               \
    static void name(size_t laps) {                                                    \
        type value = (first);                                                          \
        do                                                                             \
            __asm__ volatile(".rept %c[steps]\n" instruction "\n.endr"                 \
                             : [value] "+&" home(value)                                \
                             : [operand] home((type)(first)), [steps] "i"(CHAIN_STEPS) \
                             : "cc", "memory");                                        \
        while (--laps);                                                                \
    }

#define CHAIN(name, type, first, home, instruction)                      \
    LONE_CHAIN(name, type, first, home, instruction)                     \
    static void name##_abreast(size_t laps) {                            \
        type operand = (first);                                          \
        __asm__("" : "+" home(operand));                                 \
        type values[ABREAST];                                            \
        UNROLLED                                                         \
        for (int i = 0; i < ABREAST; i++)                                \
            values[i] = (first);                                         \
        do {                                                             \
            UNROLLED                                                     \
            for (int i = 0; i < ABREAST_STEPS; i++)                      \
                __asm__ volatile("" instruction                          \
                                 : [value] "+" home(values[i % ABREAST]) \
                                 : [operand] home(operand)               \
                                 : "cc");                                \
        } while (--laps);                                                \
    }

#define LOAD_CHAIN(instruction) LONE_CHAIN(load, const void *, cell_that_points_at_itself, "r", instruction)

#if defined(__x86_64__) || defined(__aarch64__)
static const void *const cell_that_points_at_itself = &cell_that_points_at_itself;

/* Loads need more chains than there are registers, so abreast they do not wait at all. They take a line's words in
 * turn: Intel's L1 serves three loads a cycle, but only two of the same word. */
static void load_abreast(size_t laps) {
    enum { WORDS = 8 };
    static _Alignas(WORDS * sizeof(long)) long line[WORDS];
    const volatile long *words = line;
    PERCYCLE_OPAQUE(words);
    do {
        UNROLLED
        for (int i = 0; i < ABREAST_STEPS; i++)
            (void)words[i % WORDS];
    } while (--laps);
}
#endif

#if defined(__x86_64__)
CHAIN(add, long, 3, "r", "add %[operand], %[value]")
CHAIN(rotate, long, 3, "r", "rol $7, %[value]")
CHAIN(crc32, long, 3, "r", "crc32q %[operand], %[value]")
LOAD_CHAIN("mov (%[value]), %[value]")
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
LOAD_CHAIN("ldr %[value], [%[value]]")
CHAIN(float_multiply, double, 1, "w", "fmul %d[value], %d[value], %d[operand]")
CHAIN(fused_multiply_add, double, 0, "w", "fmadd %d[value], %d[value], %d[operand], %d[operand]")
#endif

const struct chain chains[] = {
#if defined(__x86_64__) || defined(__aarch64__)
    {"add", add, add_abreast, NULL},
    {"rotate", rotate, rotate_abreast, NULL},
    {"load", load, load_abreast, NULL},
    {"float_multiply", float_multiply, float_multiply_abreast, NULL},
#endif
#if defined(__x86_64__)
    {"fma", fused_multiply_add, fused_multiply_add_abreast, has_fma},
    {"crc32", crc32, crc32_abreast, has_crc32},
#elif defined(__aarch64__)
    {"fma", fused_multiply_add, fused_multiply_add_abreast, NULL},
#endif
    {0},
};
