#include "counters/float_flags.h"

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>

/* Standard C has no name for the flag that says that an operand was a denormal. */
static bool take_denormal_operand(void) {
#if defined(__x86_64__)
    const unsigned flag = 1 << 1;
    unsigned status = __builtin_ia32_stmxcsr();
    if (status & flag)
        __builtin_ia32_ldmxcsr(status & ~flag);
    return status & flag;
#else
    return false;
#endif
}

/* A result that is flushed to zero sets the underflow flag, but makes no denormal and costs nothing. */
static bool flushes_to_zero(void) {
#if defined(__x86_64__)
    return __builtin_ia32_stmxcsr() & 1 << 15;
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control & 1 << 24;
#else
    return false;
#endif
}

int percycle_float_flags_take(void) {
    int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW), met = 0;
    if (raised)
        feclearexcept(raised);
    if (raised & FE_INVALID)
        met |= FLOAT_MET_NAN;
    if (raised & (FE_DIVBYZERO | FE_OVERFLOW))
        met |= FLOAT_MET_INFINITY;
    if (take_denormal_operand() || (raised & FE_UNDERFLOW && !flushes_to_zero()))
        met |= FLOAT_MET_DENORMAL;
    return met;
}
