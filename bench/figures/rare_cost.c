/* A call of about 500 cycles. With EXTRA_PERCENT, one call in `every` adds that share of them all. */
#include <percycle.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

enum { STEPS = 100 };

/* It is read at run time, so that the builds differ in their work and not in their code. */
static volatile const size_t extra_percent = EXTRA_PERCENT;

static uint64_t stir(uint64_t state, size_t steps) {
    for (; steps > 0; steps--) {
        state *= 0x9e3779b97f4a7c15;
        state ^= state >> 29;
    }
    return state;
}

/* At 2.5 GHz, the last of these comes every 50 ms. */
BENCH(rare, "every=100,1k,10k,30k,60k,100k,130k,160k,200k,250k") {
    size_t every = percycle_arg(bench, "every"), left = every, extra_steps = every * STEPS * extra_percent / 100;
    uint64_t state = 1;
    PROFILE_LOOP({
        state = stir(state, left > 1 ? STEPS : STEPS + extra_steps);
        left = left > 1 ? left - 1 : every;
    });
    PERCYCLE_KEEP(state);
}
