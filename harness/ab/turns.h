/* How the two workers of a pair share their CPU. */
#ifndef PERCYCLE_HARNESS_AB_TURNS_H
#define PERCYCLE_HARNESS_AB_TURNS_H

#include "harness/ab/builds.h"
#include "harness/bench/driver/session.h"

/* One side's cycles or times per call. */
struct turn_figures {
    struct numbers turns;   /* a typical figure for each */
    struct numbers batches; /* every one that was counted, with what noise and rare costs have added */
};

struct contender {
    struct session session;
    bool has_baton;
    struct turn_figures cycles, ns;
};

/* Takes both workers to their loops, and sizes their batches. `usual_ns` is how long that has taken before. */
bool percycle_open_contenders(struct contender sides[static SIDES], int first, struct run_env *env,
                              struct case_run runs[static SIDES], double usual_ns);

/* The threads of a waiting worker may spin, on the CPUs that the other worker needs. So it is stopped meanwhile. */
void percycle_set_running(const struct contender *side, bool is_running);

/* Gives the sides turns of batches of `calls` calls, for about `length_ns`. Returns how many each had, or 0 if either
 * has ended. */
size_t percycle_take_turns(struct contender sides[static SIDES], int first, uint64_t calls, double length_ns,
                           struct arena *arena);

#endif
