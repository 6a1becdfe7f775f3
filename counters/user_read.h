/* Reads a hardware counter without a system call, through the page that the kernel maps for it. */
#ifndef PERCYCLE_COUNTERS_USER_READ_H
#define PERCYCLE_COUNTERS_USER_READ_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* A count stays together with its two times, in ns. They differ by the time the event spent off the PMU. */
struct count {
    uint64_t value, enabled, running;
};

#if defined(__x86_64__)
#define PERCYCLE_HAS_USER_READ 1
static inline uint64_t percycle_read_register(uint32_t number) {
    uint64_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return high << 32 | low;
}
#elif defined(__aarch64__)
#define PERCYCLE_HAS_USER_READ 1
/* The register's number is part of the instruction, so this jumps into a table of them. Every register costs the same,
 * which keeps the wrapper's cost constant when the kernel moves an event. Number 31 is the cycle counter. */
static inline uint64_t percycle_read_register(uint32_t number) {
    uint64_t value;
    __asm__ volatile("adr %0, 1f\n add %0, %0, %1\n br %0\n1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
                     "hint #36\n mrs %0, pmevcntr\\n\\()_el0\n b 2f\n"
                     ".endr\n"
                     "hint #36\n mrs %0, pmccntr_el0\n b 2f\n2:"
                     : "=&r"(value)
                     : "r"((uint64_t)number * 12)
                     : "memory");
    return value;
}
#else
#define PERCYCLE_HAS_USER_READ 0
static inline uint64_t percycle_read_register(uint32_t number) {
    return number;
}
#endif

/* Only the counted thread may call this. It is false when the event is not on the PMU now, or user reads are off. The
 * times are those of the page's last update: only their difference is current. If the kernel updates the page
 * meanwhile, the read starts over and sets `*started_over`. */
static inline bool percycle_user_read(const volatile struct perf_event_mmap_page *page, struct count *count,
                                      bool *started_over) {
    for (;; *started_over = true) {
        uint32_t version = page->lock;
        __asm__ volatile("" ::: "memory");
        uint32_t index = page->index;
        if (!PERCYCLE_HAS_USER_READ || !page->cap_user_rdpmc || index == 0)
            return false;
#ifdef __aarch64__
        if (index > 32) /* a fixed counter that is newer than the table */
            return false;
#endif
        count->enabled = page->time_enabled;
        count->running = page->time_running;
        /* The register is narrower than 64 bits, starts negative, and may have junk above its width. */
        unsigned spare_bits = (64 - page->pmc_width) % 64;
        int64_t since_update = (int64_t)(percycle_read_register(index - 1) << spare_bits) >> spare_bits;
        count->value = (uint64_t)page->offset + (uint64_t)since_update;
        __asm__ volatile("" ::: "memory");
        if (page->lock == version)
            return true;
    }
}

#endif
