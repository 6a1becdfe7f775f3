/* The two sides of a change, on the scripted clock. It is built with NEW as 0 and as 1. */
#include "counters/ticks.h"

#include <percycle.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef NEW
#define NEW 0
#endif

enum { CALL_CYCLES = 3000, CALLS_PER_MS = 1000 };

BENCH(steady) {
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES));
}

static void pay_rarely(percycle_bench *bench, uint64_t every, double share) {
    uint64_t calls = 0;
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES * (++calls % every ? 1 : 1 + share * (double)every)));
}

/* The new side adds a fifth, all in one call of so many microseconds. */
BENCH(rare, "us=150,2000,29000,50000,150000") {
    pay_rarely(bench, percycle_arg(bench, "us"), NEW ? 0.2 : 0);
}

/* Both sides pay a cost of which one run's window may hold one more than another's. */
BENCH(dear, "ms=17,29,31,50") {
    pay_rarely(bench, percycle_arg(bench, "ms") * CALLS_PER_MS, 3);
}

/* The new side's processes count themselves in a file, and each has another speed than the last two. */
BENCH(wavering) {
    static const double factors[] = {0.8, 1, 1.25};
    FILE *processes = NEW ? fopen("processes", "ae") : NULL;
    double factor = processes && fputc('.', processes) != EOF ? factors[ftell(processes) % 3] : 1;
    if (processes)
        fclose(processes);
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES * factor));
}

/* Half of the calls take twice as long, but other ones in each of the processes that --in-process stands for. */
BENCH(fitful) {
    static unsigned seed = 1;
    PROFILE_LOOP(script_spend_cycles(rand_r(&seed) % 2 ? 6e6 : 3e6));
}

BENCH(work_grew) {
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES * (1 + NEW)), .ops = 100 + 100 * NEW);
}

BENCH(work_grew_less) {
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES * (1 + NEW)), .ops = 100 + 50 * NEW);
}

BENCH(work_first_declared) {
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES * (1 + NEW)), .ops = 100 * NEW);
}

BENCH(packs) {
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES * (NEW ? 0.8 : 1)));
    percycle_metric("size", NEW ? 1300 : 1000);
}

BENCH(mended) {
    if (!NEW)
        abort();
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES));
}

BENCH(unwanted) {
    percycle_skip(bench, "not here");
}

#if NEW
BENCH(fresh) {
    PROFILE_LOOP(script_spend_cycles(CALL_CYCLES));
}
#endif
