/* What a region costs, in time and in memory. Prints JSON.
 *
 *   figure_regions cost THREADS    an empty region against its two counter reads, in alternating bursts
 *   figure_regions memory CALLS    the resident memory after a thousand calls, and after that many
 */
#include "counters/ticks.h"

#include <percycle.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BURST_CALLS = 500, BURSTS = 12800, MOST_THREADS = 256 };

static double ratios[BURSTS], region_ns[BURSTS];
static bool is_fenced;
static long threads;
static pthread_barrier_t together;

/* The same instructions as a region's own reads, without a PMU. */
static void read_pairs(void) {
    for (int call = 0; is_fenced && call < BURST_CALLS; call++) {
        percycle_fence();
        PERCYCLE_KEEP(percycle_ticks());
        percycle_fence();
        percycle_fence();
        PERCYCLE_KEEP(percycle_ticks());
    }
    for (int call = 0; !is_fenced && call < BURST_CALLS; call++) {
        PERCYCLE_KEEP(percycle_ticks());
        PERCYCLE_KEEP(percycle_ticks());
    }
}

static void *time_bursts(void *first) {
    PROFILE("empty", (void)0);
    pthread_barrier_wait(&together);
    for (long burst = *(long *)first; burst < BURSTS; burst += threads) {
        uint64_t start = percycle_now_ns();
        read_pairs();
        uint64_t middle = percycle_now_ns();
        for (int call = 0; call < BURST_CALLS; call++)
            PROFILE("empty", (void)0);
        region_ns[burst] = (double)(percycle_now_ns() - middle) / BURST_CALLS;
        ratios[burst] = region_ns[burst] * BURST_CALLS / (double)(middle - start);
    }
    pthread_barrier_wait(&together);
    return NULL;
}

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static int print_cost(void) {
    pthread_t ids[MOST_THREADS];
    long firsts[MOST_THREADS], count = threads;
    const char *fence = getenv("PERCYCLE_FENCE");
    is_fenced = !fence || strcmp(fence, "off") != 0;
    pthread_barrier_init(&together, NULL, (unsigned)count);
    for (long i = 0; i < count; i++) {
        firsts[i] = i;
        if (pthread_create(&ids[i], NULL, time_bursts, &firsts[i]) != 0)
            return 1;
    }
    for (long i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    qsort(ratios, BURSTS, sizeof *ratios, compare);
    qsort(region_ns, BURSTS, sizeof *region_ns, compare);
    printf("{\"ratio\": %f, \"ns\": %f}\n", ratios[BURSTS / 2], region_ns[BURSTS / 2]);
    return 0;
}

static long anonymous_kib(void) {
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", 8) == 0)
            kib = strtol(line + 8, NULL, 10);
    if (status)
        fclose(status);
    return kib;
}

static int print_memory(long calls) {
    long early_kib = anonymous_kib(); /* the first look takes some memory itself */
    for (long call = 1; call <= calls; call++) {
        PROFILE("call", (void)0, 3, 5, 7);
        early_kib = call == 1000 ? anonymous_kib() : early_kib;
    }
    printf("{\"early_kib\": %ld, \"kib\": %ld}\n", early_kib, anonymous_kib());
    return 0;
}

int main(int argc, char **argv) {
    long number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    threads = number;
    if (number > 0 && number <= MOST_THREADS && strcmp(argv[1], "cost") == 0)
        return print_cost();
    if (number > 0 && strcmp(argv[1], "memory") == 0)
        return print_memory(number);
    fputs("Usage: figure_regions cost THREADS | memory CALLS\n", stderr);
    return 2;
}
