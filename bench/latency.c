/* The latency of an instruction is 1 / (ops per cycle), and should come out as a whole number. */
#include "bench/instructions.h"

static void measure(percycle_bench *bench) {
    const struct chain *chain = percycle_data(bench);
    measure_laps(bench, chain->run, CHAIN_STEPS);
}

PERCYCLE_BENCH_TABLE(chains) {
    register_chains("latency", measure);
}
