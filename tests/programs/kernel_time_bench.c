/* Built twice, with IS_NEW as 0 and 1. The new build adds costs that a PMU's user-mode cycles all but leave out. */
#include "tests/programs/known.h"

#include <percycle.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef IS_NEW
#define IS_NEW 0
#endif

enum { LAPS = 40 };

BENCH(unchanged) {
    PROFILE_LOOP(known_loop(LAPS));
}

BENCH(sleeps) {
    PROFILE_LOOP(known_loop(LAPS); if (IS_NEW) usleep(100));
}

BENCH(calls_the_kernel) {
    PROFILE_LOOP(known_loop(LAPS); if (IS_NEW) PERCYCLE_KEEP(access("/proc/self/status", R_OK)));
}

/* Both builds make the system call, and only the new one touches the page that it has dropped. */
BENCH(faults) {
    volatile char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    percycle_check(bench, page != MAP_FAILED, "no memory");
    PROFILE_LOOP({
        known_loop(LAPS);
        madvise((void *)page, 1, MADV_DONTNEED);
        if (IS_NEW)
            *page = 1;
    });
}
