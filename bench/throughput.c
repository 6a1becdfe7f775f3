/* Ops per cycle is how many of an instruction the core can start in a cycle. */
#include "bench/instructions.h"

static void measure(percycle_bench *bench) {
    const struct chain *chain = percycle_data(bench);
    measure_laps(bench, chain->run_abreast, ABREAST_STEPS);
}

PERCYCLE_BENCH_TABLE(chains) {
    register_chains("throughput", measure);
}
