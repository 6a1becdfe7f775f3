/* A loop of exactly `laps` * KNOWN_LAP + 1 instructions. */
#ifndef TESTS_KNOWN_H
#define TESTS_KNOWN_H

enum { KNOWN_LAP = 250 };

static inline __attribute__((always_inline)) void known_loop(long laps) {
    long left;
#if defined(__aarch64__)
    __asm__ volatile("mov %0, %1\n1:\n.rept %c2\n nop\n.endr\n subs %0, %0, #1\n b.ne 1b"
                     : "=&r"(left)
                     : "r"(laps), "i"(KNOWN_LAP - 2)
                     : "cc");
#elif defined(__x86_64__)
    __asm__ volatile("mov %1, %0\n1:\n.rept %c2\n nop\n.endr\n sub $1, %0\n jnz 1b"
                     : "=&r"(left)
                     : "r"(laps), "i"(KNOWN_LAP - 2)
                     : "cc");
#else
    for (left = laps * KNOWN_LAP / 2; left > 0; left--)
        __asm__ volatile("");
#endif
}

#endif
