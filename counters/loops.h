/* Loops whose cost is known in advance. Each makes `laps` laps, which must be at least 1. */
#ifndef PERCYCLE_COUNTERS_LOOPS_H
#define PERCYCLE_COUNTERS_LOOPS_H

#include <stdint.h>

enum {
    PERCYCLE_CHAIN_LAP = 64,   /* dependent operations in a lap of either chain */
    PERCYCLE_NOP_LAP = 240,    /* instructions in a lap of NOPs; pipelines 3, 4, 5, 6, 8 and 10 wide divide it evenly */
    PERCYCLE_BRANCH_LAP = 256, /* branches in a lap, each at an address of its own */
};

void percycle_add_chain(uint64_t laps);
void percycle_multiply_chain(uint64_t laps);
void percycle_nop_loop(uint64_t laps);

/* Runs loads, stores, arithmetic and unpredictable branches, so that most hardware events occur at least once. */
void percycle_varied_loop(uint64_t laps);

/* Runs branches that follow from an odd `seed`, and touches no data. With a seed of 0, none of them is taken. */
void percycle_branch_loop(uint64_t laps, uint64_t seed);

#endif
