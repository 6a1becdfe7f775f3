#include "counters/evict.h"

#include <stdint.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <pthread.h>

static bool has_clflushopt;

static void ask_cpuid(void) {
    unsigned eax, ebx, ecx, edx;
    has_clflushopt = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_CLFLUSHOPT);
}

void percycle_evict(const void *start, size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_cpuid);
    for (size_t offset = 0; offset < bytes; offset += 64) {
        const char *line = (const char *)start + offset;
        if (has_clflushopt) /* the plain one waits for each line in turn */
            __asm__ volatile("clflushopt %0" : : "m"(*line) : "memory");
        else
            __asm__ volatile("clflush %0" : : "m"(*line) : "memory");
    }
    __asm__ volatile("mfence" ::: "memory");
}
#elif defined(__aarch64__)
void percycle_evict(const void *start, size_t bytes) {
    uint64_t cache_type;
    __asm__("mrs %0, ctr_el0" : "=r"(cache_type));
    size_t line_bytes = (size_t)4 << (cache_type >> 16 & 15);
    for (size_t offset = 0; offset < bytes; offset += line_bytes)
        __asm__ volatile("dc civac, %0" : : "r"((const char *)start + offset) : "memory");
    __asm__ volatile("dsb ish" ::: "memory");
}
#else
void percycle_evict(const void *start, size_t bytes) {
    (void)start, (void)bytes;
}
#endif

bool percycle_can_evict(void) {
#if defined(__x86_64__) || defined(__aarch64__)
    return true;
#else
    return false;
#endif
}
