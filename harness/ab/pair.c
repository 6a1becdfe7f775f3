#include "harness/ab/pair.h"

#include "counters/ticks.h"
#include "harness/ab/turns.h"
#include "results/analysis/intervals.h"
#include "results/model/samples.h"

#include <math.h>

#define SHORTEST_TURNS_NS 5e6
#define LONGEST_TURNS_NS 200e6

enum { PAIRS_WITH_CHILDREN = 4 };

static bool has_live_row(const struct case_run *run) {
    return run->row && percycle_case_is_alive(run);
}

bool percycle_duel_is_alive(const struct duel *duel) {
    return has_live_row(&duel->runs[OLD]) && has_live_row(&duel->runs[NEW]);
}

static double log_ratio(double old, double new) {
    /* A figure can be 0 once the timer's own cost is taken out. */
    const double least = 1e-3;
    return log(fmax(new, least) / fmax(old, least));
}

static void testify(struct arena *arena, struct testimony *testimony,
                    const struct turn_figures *const sides[static SIDES], size_t turns, struct arena *scratch) {
    struct numbers logs = {0};
    for (size_t turn = 0; turn < turns; turn++)
        ARENA_APPEND(scratch, logs, log_ratio(sides[OLD]->turns.items[turn], sides[NEW]->turns.items[turn]));
    ARENA_APPEND(arena, testimony->typical.logs, percycle_middle_mean(logs.items, logs.count));
    double means[SIDES];
    for (int side = OLD; side <= NEW; side++) {
        ARENA_APPEND(arena, testimony->typical.values[side], percycle_median(sides[side]->turns.items, turns));
        means[side] = percycle_moments(sides[side]->batches.items, sides[side]->batches.count).mean;
        ARENA_APPEND(arena, testimony->mean.values[side], means[side]);
    }
    ARENA_APPEND(arena, testimony->mean.logs, log_ratio(means[OLD], means[NEW]));
}

static void add_evidence(struct duel *duel, const struct contender sides[static SIDES], size_t turns,
                         struct arena *scratch) {
    struct arena *arena = &duel->runs[NEW].result->arena;
    const struct turn_figures *cycles[] = {&sides[OLD].cycles, &sides[NEW].cycles},
                              *ns[] = {&sides[OLD].ns, &sides[NEW].ns};
    testify(arena, &duel->evidence.cycles, cycles, turns, scratch);
    testify(arena, &duel->evidence.ns, ns, turns, scratch);
    duel->evidence.pairs++;
}

static bool close_side(struct duel *duel, struct contender *sides, int side, uint64_t child_steps) {
    struct session *session = &sides[side].session;
    percycle_session_renew_deadline(session, &sides[!side].session);
    percycle_set_running(&sides[side], true);
    if (session->is_open && session->run->has_regions)
        percycle_regions_pass_run(session, &duel->children[side], child_steps, 0);
    return percycle_session_close(session);
}

/* A pair that is dear to start is worth measuring for longer. The first start says little: its pages were cold. */
static double turns_length_ns(const struct duel *duel) {
    double worth_ns = duel->pairs_run > 1 ? duel->quickest_start_ns : 0;
    return fmin(fmax(worth_ns, SHORTEST_TURNS_NS), LONGEST_TURNS_NS);
}

void percycle_run_pair(struct run_env *env, struct duel *duel) {
    uint64_t began_ns = percycle_now_ns();
    /* The worker that starts first gets other pages of memory than the second, so they take turns at that too. */
    int first = (int)(duel->pairs_run++ % SIDES);
    struct contender sides[SIDES] = {0};
    struct arena scratch = {0};
    percycle_run_env_find_quiet_cpu(env);
    size_t turns = 0;
    uint64_t calls = 0;
    if (percycle_open_contenders(sides, first, env, duel->runs, duel->quickest_start_ns)) {
        double start_ns = (double)(percycle_now_ns() - began_ns);
        duel->quickest_start_ns = duel->pairs_run > 1 ? fmin(duel->quickest_start_ns, start_ns) : start_ns;
        calls = duel->runs[OLD].calls_per_batch < duel->runs[NEW].calls_per_batch ? duel->runs[OLD].calls_per_batch
                                                                                  : duel->runs[NEW].calls_per_batch;
        turns = percycle_take_turns(sides, first, calls, turns_length_ns(duel), &scratch);
    }
    uint64_t child_steps = turns && duel->pairs_run <= PAIRS_WITH_CHILDREN ? (calls > 1 ? 3 * calls : turns) : 0;
    /* A worker gets the pages that were freed last, and some pages are faster than others. Ending in the reverse order
     * of starting ties the pages to the order, which alternates and is allowed for, and not to a side. */
    bool second_ended_well = close_side(duel, sides, !first, child_steps);
    if (close_side(duel, sides, first, child_steps) && second_ended_well && turns > 0) {
        add_evidence(duel, sides, turns, &scratch);
        duel->child_steps += child_steps;
    }
    duel->runs[NEW].result->arena.failed |= !percycle_arena_free(&scratch);
    double pair_ns = (double)(percycle_now_ns() - began_ns);
    ARENA_APPEND(&duel->runs[NEW].result->arena, duel->pair_times, pair_ns);
    duel->spent_ns += pair_ns;
}
