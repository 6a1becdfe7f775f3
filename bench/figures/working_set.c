/* Each call makes the same number of reads. EXTRA_PERCENT spreads them over that much more memory, so that all the
 * difference between two builds lies in the caches which they share. */
#include <percycle.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

enum { READS = 1000, LINE = 64 };

/* It is read at run time, so that the builds differ in their memory and not in their code. */
static volatile const size_t percent = 100 + EXTRA_PERCENT;

BENCH(gather, "bytes=24Ki,128Ki,384Ki,1Mi,3Mi,12Mi,64Mi") {
    size_t lines = percycle_arg(bench, "bytes") * percent / 100 / LINE;
    const char *bytes = percycle_alloc(bench, lines * LINE);
    uint32_t state = 1;
    PROFILE_LOOP(for (int read = 0; read < READS; read++) {
        state = state * 1664525 + 1013904223;
        PERCYCLE_KEEP(bytes[(state * lines >> 32) * LINE]);
    });
}
