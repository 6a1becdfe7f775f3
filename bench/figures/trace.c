/* What tracing costs, in time and in memory. Run it with and without PERCYCLE_TRACE. Prints JSON.
 *
 *   figure_trace bursts COUNT    an empty region, in bursts between which the writer catches up
 *   figure_trace flood CALLS     that many empty regions with no pause, and the peak of resident memory
 */
#include "counters/ticks.h"

#include <percycle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

/* A burst fills several buffers, so that its time includes swapping them. */
enum { BURST_CALLS = 20000, MOST_BURSTS = 1000, PAUSE_US = 10000 };

static double ns_per_call(long calls) {
    uint64_t start = percycle_now_ns();
    for (long call = 0; call < calls; call++)
        PROFILE("empty", (void)0);
    return (double)(percycle_now_ns() - start) / (double)calls;
}

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static int print_bursts(long count) {
    double bursts[MOST_BURSTS];
    for (long i = 0; i < count; i++) {
        bursts[i] = ns_per_call(BURST_CALLS);
        usleep(PAUSE_US);
    }
    qsort(bursts, (size_t)count, sizeof *bursts, compare);
    printf("{\"ns\": %f}\n", bursts[count / 2]);
    return 0;
}

static int print_flood(long calls) {
    double ns = ns_per_call(calls);
    struct rusage process, thread;
    getrusage(RUSAGE_SELF, &process);
    getrusage(RUSAGE_THREAD, &thread);
    struct timeval cpu;
    timeradd(&thread.ru_utime, &thread.ru_stime, &cpu);
    printf("{\"ns\": %f, \"cpu_ns\": %f, \"peak_kib\": %ld}\n", ns,
           ((double)cpu.tv_sec * 1e9 + (double)cpu.tv_usec * 1e3) / (double)calls, process.ru_maxrss);
    return 0;
}

int main(int argc, char **argv) {
    long number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (number > 0 && number <= MOST_BURSTS && strcmp(argv[1], "bursts") == 0)
        return print_bursts(number);
    if (number > 0 && strcmp(argv[1], "flood") == 0)
        return print_flood(number);
    fputs("Usage: figure_trace bursts COUNT | flood CALLS\n", stderr);
    return 2;
}
