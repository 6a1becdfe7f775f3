/* The two workers of a pair share their CPU by taking turns. */
#ifndef PERCYCLE_HARNESS_AB_TURNS_H
#define PERCYCLE_HARNESS_AB_TURNS_H

#include "harness/ab/builds.h"
#include "harness/bench/driver/session.h"

struct ab_worker {
    struct session session;
    bool has_peer_socket;
    struct turn_figures cycles, ns;
};

/* Takes both workers to their loops, and sizes their batches. `usual_ns` is how long that has taken before. */
bool percycle_turns_open(struct ab_worker sides[static SIDES], int first, struct run_env *env,
                         struct case_run runs[static SIDES], double usual_ns);

/* The threads of a waiting worker may spin, on the CPUs that the other worker needs. So it is stopped meanwhile. */
void percycle_turns_set_running(const struct ab_worker *side, bool is_running);

/* Gives the sides turns of batches of `calls` calls, for about `length_ns`. Returns how many each had, or 0 if either
 * has ended. */
size_t percycle_turns_take(struct ab_worker sides[static SIDES], int first, uint64_t calls, double length_ns,
                           struct arena *arena);

#endif
