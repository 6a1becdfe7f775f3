/* figure_papi percycle|papi CALLS: the time and the memory of that many empty regions. Prints JSON. */
#include "counters/ticks.h"

#include <papi.h>
#include <percycle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run_region(int uses_papi) {
    if (uses_papi)
        return PAPI_hl_region_begin("empty") == PAPI_OK && PAPI_hl_region_end("empty") == PAPI_OK;
    PROFILE("empty", (void)0);
    return 1;
}

static double resident_bytes(void) {
    char line[128] = "", *second;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || !fgets(line, sizeof line, file))
        exit(2);
    fclose(file);
    strtol(line, &second, 10);
    return strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    int uses_papi = strcmp(argv[1], "papi") == 0, ok = run_region(uses_papi);
    long calls = strtol(argv[2], NULL, 10);
    double bytes = resident_bytes();
    uint64_t began_ns = percycle_now_ns();
    for (long call = 0; ok && call < calls; call++)
        ok = run_region(uses_papi);
    double ns = (double)(percycle_now_ns() - began_ns);
    printf("{\"ns\": %.1f, \"bytes\": %.1f}\n", ns / (double)calls, (resident_bytes() - bytes) / (double)calls);
    return ok ? 0 : 2;
}
