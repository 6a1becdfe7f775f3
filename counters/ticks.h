/* The timestamp counter and the monotonic clock. Ticks are a measure of time, never of cycles. */
#ifndef PERCYCLE_COUNTERS_TICKS_H
#define PERCYCLE_COUNTERS_TICKS_H

#include <stdint.h>
#include <time.h>

static inline uint64_t percycle_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Nothing after the fence starts until everything before it has finished. */
static inline void percycle_fence(void) {
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#else
    __asm__ volatile("" ::: "memory");
#endif
}

/* Returns the timestamp counter. The processor may move this read past the code around it. */
static inline uint64_t percycle_ticks(void) {
#if defined(__x86_64__)
    uint64_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return high << 32 | low;
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
#else
    return percycle_now_ns();
#endif
}

#endif
