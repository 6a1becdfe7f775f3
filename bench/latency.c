/* The latency of an instruction is 1 / (ops per cycle), and should come out as a whole number. */
#include "kernels/chain/chain.h"

#include <percycle.h>
#include <stdio.h>

static void measure(percycle_bench *bench) {
    enum { LAPS = 80 }; /* enough to hide the overlap between the end of one call and the start of the next */
    const struct chain *chain = percycle_data(bench);
    if (chain->can_run && !chain->can_run())
        percycle_skip(bench, "this CPU lacks the instruction");
    PROFILE_LOOP(chain->run(LAPS), .ops = LAPS * CHAIN_STEPS);
}

__attribute__((constructor)) static void register_chains(void) {
    for (const struct chain *chain = chains; chain->name; chain++) {
        char name[64];
        snprintf(name, sizeof name, "latency/%s", chain->name);
        percycle_register(name, NULL, measure, chain);
    }
}
