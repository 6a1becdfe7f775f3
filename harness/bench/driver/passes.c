#include "harness/bench/driver/passes.h"

#define DRIVER_PASS(id, name) &percycle_driver_pass_##name,
static const struct driver_pass *const passes[PASS_COUNT] = {PASSES(DRIVER_PASS)};

/* Returns NULL without memory. */
static void *state_of(struct case_run *run, enum pass pass) {
    if (!run->pass_states[pass])
        run->pass_states[pass] = percycle_arena_alloc(&run->result->arena, passes[pass]->state_size);
    return run->pass_states[pass];
}

double percycle_passes_cost(struct session *session) {
    double cost = 0;
    for (enum pass pass = 0; pass < PASS_COUNT && session->is_open; pass++)
        if (passes[pass]->cost && state_of(session->run, pass))
            cost += passes[pass]->cost(session, state_of(session->run, pass));
    return cost;
}

void percycle_passes_run(struct session *session, struct timed_round round) {
    for (enum pass pass = 0; pass < PASS_COUNT && session->is_open; pass++)
        if (passes[pass]->run && state_of(session->run, pass))
            passes[pass]->run(session, state_of(session->run, pass), round);
}

void percycle_passes_add_to_row(struct case_run *run, struct kept_rounds kept) {
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        if (passes[pass]->add_to_row && run->pass_states[pass])
            passes[pass]->add_to_row(run, run->pass_states[pass], kept);
}

void percycle_passes_free(struct case_run *run) {
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (passes[pass]->free && run->pass_states[pass])
            passes[pass]->free(run->pass_states[pass]);
        run->pass_states[pass] = NULL;
    }
}
