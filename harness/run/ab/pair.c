#include "harness/run/ab/pair.h"

#include "counters/ticks.h"
#include "results/statistics.h"

#include <math.h>
#include <signal.h>

#define THREADED_BATCH_NS 500e3
#define WARM_UP_NS 1.5e6
#define SHORTEST_TURNS_NS 5e6

enum { BATCHES_IN_A_TURN = 3, FEWEST_TURNS = 2, MOST_TURNS = 256, PAIRS_WITH_CHILDREN = 4 };

struct contender {
    struct session session;
    double cycles[MOST_TURNS], ns[MOST_TURNS];
};

static bool has_live_row(const struct case_run *run) {
    return run->row && percycle_is_alive(run);
}

bool percycle_duel_is_alive(const struct duel *duel) {
    return has_live_row(&duel->runs[OLD]) && has_live_row(&duel->runs[NEW]);
}

static bool has_threads(const struct case_run *run) {
    return run->own_threads || percycle_copies(run) > 1;
}

/* The threads of a waiting worker may spin, on the CPUs that the other worker needs. */
static void set_running(const struct session *session, bool is_running) {
    if (session->is_open && has_threads(session->run))
        kill(session->process.pid, is_running ? SIGCONT : SIGSTOP);
}

/* The other side has just had the caches and the predictors, so a turn begins with a batch that is not counted. */
static bool take_turn(struct contender *side, uint64_t calls, double warm_up_ns, size_t turn) {
    double batch_ns = side->session.run->batch_ns;
    struct batch_request request = {.calls = calls,
                                    .warm_ups = side->session.run->needs_warm_up,
                                    .warm_up_ns = warm_up_ns,
                                    .batches = batch_ns < 3 * PERCYCLE_BATCH_NS ? BATCHES_IN_A_TURN : 1};
    struct arena scratch = {0};
    struct batches batches = {0};
    set_running(&side->session, true);
    json_object_put(percycle_session_measure(&side->session, request, &scratch, &batches));
    set_running(&side->session, false);
    double cycles[BATCHES_IN_A_TURN], ns[BATCHES_IN_A_TURN];
    size_t count = 0;
    for (; count < batches.count && count < BATCHES_IN_A_TURN; count++) {
        cycles[count] = batches.items[count].cycles;
        ns[count] = batches.items[count].ns;
    }
    side->cycles[turn] = percycle_middle_mean(cycles, count);
    side->ns[turn] = percycle_middle_mean(ns, count);
    percycle_arena_free(&scratch);
    return side->session.is_open;
}

/* The order of turns is ABBA ABBA, which cancels a steady drift. Returns how many each side had, or 0. */
static size_t take_turns(struct contender sides[static SIDES], int first, uint64_t calls) {
    if (sides[first].session.run->batch_ns < WARM_UP_NS && !take_turn(&sides[first], calls, WARM_UP_NS, 0))
        return 0;
    /* A pair that was dear to start is worth measuring for longer. */
    double turns_ns = fmax(SHORTEST_TURNS_NS,
                           sides[OLD].session.run->start_ns + sides[NEW].session.run->start_ns - SHORTEST_TURNS_NS);
    uint64_t began_ns = percycle_now_ns();
    size_t turn = 0;
    for (; turn < MOST_TURNS && (turn < FEWEST_TURNS || turn % 2 || (double)(percycle_now_ns() - began_ns) < turns_ns);
         turn++) {
        int leader = (first + (int)turn + 1) % SIDES;
        if (!take_turn(&sides[leader], calls, 0, turn) || !take_turn(&sides[!leader], calls, 0, turn))
            return 0;
    }
    return turn;
}

static double typical_log_ratio(const double *old, const double *new, size_t turns) {
    /* A figure can be 0 once the timer's own cost is taken out. */
    const double least = 1e-3;
    double logs[MOST_TURNS];
    for (size_t turn = 0; turn < turns; turn++)
        logs[turn] = log(fmax(new[turn], least) / fmax(old[turn], least));
    return percycle_middle_mean(logs, turns);
}

static void add_evidence(struct duel *duel, const struct contender sides[static SIDES], size_t turns) {
    struct arena *arena = &duel->runs[NEW].result->arena;
    struct evidence *evidence = &duel->evidence;
    ARENA_APPEND(arena, evidence->cycle_logs, typical_log_ratio(sides[OLD].cycles, sides[NEW].cycles, turns));
    ARENA_APPEND(arena, evidence->ns_logs, typical_log_ratio(sides[OLD].ns, sides[NEW].ns, turns));
    for (int side = OLD; side <= NEW; side++) {
        ARENA_APPEND(arena, evidence->cycles[side], percycle_median(sides[side].cycles, turns));
        ARENA_APPEND(arena, evidence->ns[side], percycle_median(sides[side].ns, turns));
    }
}

static bool open_side(struct session *session, struct venue *venue, struct case_run *run) {
    bool is_open = percycle_session_open(session, venue, run, &(struct event_list){0}) &&
                   percycle_session_size_batches(session, has_threads(run) ? THREADED_BATCH_NS : PERCYCLE_BATCH_NS);
    set_running(session, false);
    return is_open;
}

static bool close_side(struct duel *duel, struct contender *sides, int side, uint64_t child_steps) {
    struct session *session = &sides[side].session;
    /* The time that the other side hung for is not this one's fault. */
    if (sides[!side].session.process.timed_out)
        session->process.deadline_ns =
            percycle_now_ns() + (uint64_t)percycle_timeout_ns(sides[!side].session.venue->options);
    set_running(session, true);
    if (session->is_open && session->run->has_regions)
        percycle_measure_children(session, &duel->children[side], child_steps, 0);
    return percycle_session_close(session);
}

void percycle_run_pair(struct venue *venue, struct duel *duel) {
    uint64_t began_ns = percycle_now_ns();
    /* The worker that starts first gets other pages of memory than the second, so they take turns at that too. */
    int first = (int)(duel->pairs_run++ % SIDES);
    struct contender sides[SIDES] = {0};
    percycle_venue_find_quiet_cpu(venue);
    size_t turns = 0;
    uint64_t calls = 0;
    if (open_side(&sides[first].session, venue, &duel->runs[first]) &&
        open_side(&sides[!first].session, venue, &duel->runs[!first])) {
        calls = duel->runs[OLD].calls_per_batch < duel->runs[NEW].calls_per_batch ? duel->runs[OLD].calls_per_batch
                                                                                  : duel->runs[NEW].calls_per_batch;
        turns = take_turns(sides, first, calls);
    }
    uint64_t child_steps = turns && duel->pairs_run <= PAIRS_WITH_CHILDREN ? (calls > 1 ? 3 * calls : turns) : 0;
    /* A worker gets the pages that were freed last, and some pages are faster than others. Ending in the reverse order
     * of starting ties the pages to the order, which alternates and is allowed for, and not to a side. */
    bool second_ended_well = close_side(duel, sides, !first, child_steps);
    if (!close_side(duel, sides, first, child_steps) || !second_ended_well || turns == 0)
        return;
    add_evidence(duel, sides, turns);
    duel->child_steps += child_steps;
    double pair_ns = (double)(percycle_now_ns() - began_ns);
    duel->quickest_pair_ns = duel->quickest_pair_ns > 0 ? fmin(duel->quickest_pair_ns, pair_ns) : pair_ns;
}
