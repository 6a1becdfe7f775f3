#include "harness/ab/pair.h"

#include "counters/ticks.h"
#include "harness/ab/turns.h"
#include "harness/bench/driver/interrupt.h"

#include <math.h>

#define SHORTEST_TURNS_NS 5e6
#define LONGEST_TURNS_NS 200e6

enum { PAIRS_WITH_PASSES = 4 };

static bool is_alive(const struct ab_case *each) {
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
        if (!each->runs[side].row || !percycle_case_is_alive(&each->runs[side]))
            return false;
    return true;
}

static bool close_side(struct ab_worker sides[static SIDES], int side, uint64_t pass_steps) {
    struct session *session = &sides[side].session;
    percycle_session_renew_deadline(session, &sides[!side].session);
    percycle_turns_set_running(&sides[side], true);
    percycle_passes_run(session, (struct timed_round){0, pass_steps});
    return percycle_session_close(session);
}

/* A pair that is dear to start is worth measuring for longer. The first start says little: its pages were cold. */
static double turns_length_ns(const struct ab_case *each, size_t number) {
    return fmin(fmax(number > 0 ? each->quickest_start_ns : 0, SHORTEST_TURNS_NS), LONGEST_TURNS_NS);
}

struct pair_outcome percycle_pair_run(struct run_env *env, struct ab_case *each, const struct pair_request *request) {
    if (percycle_interrupt_signal() || !is_alive(each))
        return (struct pair_outcome){.status = percycle_interrupt_signal() ? PAIR_INTERRUPTED : PAIR_CASE_ENDED};
    uint64_t began_ns = percycle_now_ns(), calls = 0;
    const struct case_run *old = &each->runs[SIDE_OLD], *new = &each->runs[SIDE_NEW];
    int first = (int)request->first;
    struct ab_worker sides[SIDES] = {0};
    struct pair_outcome outcome = {0};
    percycle_run_env_find_quiet_cpu(env);
    if (percycle_turns_open(sides, first, env, each->runs, each->quickest_start_ns)) {
        double start_ns = (double)(percycle_now_ns() - began_ns);
        each->quickest_start_ns = request->number > 0 ? fmin(each->quickest_start_ns, start_ns) : start_ns;
        calls = old->calls_per_batch < new->calls_per_batch ? old->calls_per_batch : new->calls_per_batch;
        outcome.turns =
            percycle_turns_take(sides, first, calls, turns_length_ns(each, request->number), request->arena);
    }
    uint64_t pass_steps = 0;
    if (outcome.turns > 0 && request->number < PAIRS_WITH_PASSES)
        pass_steps = calls > 1 ? 3 * calls : outcome.turns;
    /* A worker gets the pages that were freed last, and some pages are faster than others. Ending in the reverse order
     * of starting ties the pages to the order, which alternates and is allowed for, and not to a side. */
    bool second_ended_well = close_side(sides, !first, pass_steps);
    if (close_side(sides, first, pass_steps) && second_ended_well && outcome.turns > 0)
        each->pass_steps += pass_steps;
    else
        outcome.status = percycle_interrupt_signal() ? PAIR_INTERRUPTED : is_alive(each) ? PAIR_LOST : PAIR_CASE_ENDED;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        outcome.cycles[side] = sides[side].cycles;
        outcome.ns[side] = sides[side].ns;
    }
    outcome.wall_ns = (double)(percycle_now_ns() - began_ns);
    outcome.own_total_ns = fmax(old->spent_ns, new->spent_ns);
    outcome.is_on_gpu = percycle_case_is_on_gpu(old) || percycle_case_is_on_gpu(new);
    return outcome;
}
