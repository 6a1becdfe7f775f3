/* What tracing costs, in time and in memory. Run it with and without PERCYCLE_TRACE. Prints JSON.
 *
 *   figure_trace bursts COUNT    the ns of an empty region in each burst, between which the writer catches up
 *   figure_trace flood CALLS     that many empty regions with no pause, and the peak of resident memory
 */
#include "counters/ticks.h"

#include <percycle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <unistd.h>

/* A burst fills several buffers, so that its time includes swapping them. */
enum { BURST_CALLS = 20000, PAUSE_US = 10000 };

static double ns_per_call(long calls) {
    uint64_t start = percycle_now_ns();
    for (long call = 0; call < calls; call++)
        PROFILE("empty", (void)0);
    return (double)(percycle_now_ns() - start) / (double)calls;
}

static int print_bursts(long count) {
    for (long i = 0; i < count; i++) {
        printf("%s%f", i ? ", " : "[", ns_per_call(BURST_CALLS));
        usleep(PAUSE_US);
    }
    puts("]");
    return 0;
}

/* getrusage() would give the peak of the program that started this one, if that is higher. */
static long peak_kib(void) {
    char text[8192] = "";
    FILE *status = fopen("/proc/self/status", "r");
    const char *field = status && fread(text, 1, sizeof text - 1, status) ? strstr(text, "VmHWM:") : NULL;
    if (status)
        fclose(status);
    return field ? strtol(field + strlen("VmHWM:"), NULL, 10) : -1;
}

static int print_flood(long calls) {
    double ns = ns_per_call(calls);
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    printf("{\"ns\": %f, \"cpu_ns\": %f, \"peak_kib\": %ld}\n", ns,
           ((double)cpu.tv_sec * 1e9 + (double)cpu.tv_nsec) / (double)calls, peak_kib());
    return 0;
}

int main(int argc, char **argv) {
    long number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (number > 0 && strcmp(argv[1], "bursts") == 0)
        return print_bursts(number);
    if (number > 0 && strcmp(argv[1], "flood") == 0)
        return print_flood(number);
    fputs("Usage: figure_trace bursts COUNT | flood CALLS\n", stderr);
    return 2;
}
