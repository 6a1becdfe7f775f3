#include "harness/ab/turns.h"

#include "counters/ticks.h"
#include "harness/bench/driver/pass_timed.h"
#include "results/model/samples.h"

#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* Other guests' bursts of memory traffic last a few hundred microseconds, so both sides must fall within one. */
#define MEMORY_BATCH_NS 25e3

/* Memory this many times below or above the size of a cache is well inside or well outside it. */
#define FAR_FACTOR 4.0

#define HANDOFF_NS 20e3
#define LEAST_TIME_LIMIT_NS 100e6

enum { BATCHES_IN_A_TURN = 3, FEWEST_TURNS = 2, MOST_TURNS = 1024 };

static bool has_threads(const struct case_run *run) {
    return run->own_threads || percycle_case_copies(run) > 1;
}

void percycle_turns_set_running(const struct ab_worker *side, bool is_running) {
    if (side->session.is_open && has_threads(side->session.run))
        kill(side->session.process.pid, is_running ? SIGCONT : SIGSTOP);
}

static bool open_alone(struct ab_worker *side, struct run_env *env, struct case_run *run) {
    bool is_open = percycle_session_open(&side->session, env, run, (struct worker_options){0}) &&
                   percycle_timed_pass_size_batches(&side->session, 0);
    percycle_turns_set_running(side, false);
    return is_open;
}

/* Returns false if no such socket can be had. The workers' standard streams are replaced, so it must be none of those.
 */
static bool make_peer_socket(int ends[static SIDES], double time_limit_ns) {
    struct timeval time_limit = {(time_t)(time_limit_ns / 1e9), (suseconds_t)(fmod(time_limit_ns, 1e9) / 1e3)};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    bool is_usable = true;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
        is_usable &= ends[side] > STDERR_FILENO &&
                     setsockopt(ends[side], SOL_SOCKET, SO_RCVTIMEO, &time_limit, sizeof time_limit) == 0;
    for (int side = SIDE_OLD; side <= SIDE_NEW && !is_usable; side++)
        close(ends[side]);
    return is_usable;
}

bool percycle_turns_open(struct ab_worker sides[static SIDES], int first, struct run_env *env,
                         struct case_run runs[static SIDES], double usual_ns) {
    int ends[SIDES];
    if (!runs[SIDE_OLD].can_hand_off || !runs[SIDE_NEW].can_hand_off ||
        !make_peer_socket(ends, usual_ns + LEAST_TIME_LIMIT_NS))
        return open_alone(&sides[first], env, &runs[first]) && open_alone(&sides[!first], env, &runs[!first]);
    for (int side = !first, count = 0; count < SIDES; side = !side, count++) {
        struct worker_options options = {.peer_socket = ends[side], .goes_first = side == first};
        sides[side].has_peer_socket = percycle_session_start(&sides[side].session, env, &runs[side], options);
        close(ends[side]);
    }
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        if (sides[side].session.is_open)
            percycle_session_await_loop(&sides[side].session);
        percycle_session_renew_deadline(&sides[!side].session, &sides[side].session);
    }
    return sides[SIDE_OLD].session.is_open && sides[SIDE_NEW].session.is_open;
}

static void keep_batches(struct ab_worker *side, const struct batches *batches, struct arena *arena) {
    for (size_t i = 0; i < batches->count; i++) {
        ARENA_APPEND(arena, side->cycles.batches, batches->items[i].cycles);
        ARENA_APPEND(arena, side->ns.batches, batches->items[i].ns);
    }
}

static struct batches measure(struct ab_worker *side, struct run_request request, struct arena *arena) {
    struct run_reply reply;
    percycle_turns_set_running(side, true);
    percycle_session_measure(&side->session, request, arena, &reply);
    percycle_turns_set_running(side, false);
    return reply.batches;
}

/* The other side has just had the caches and the predictors, so a turn begins with a batch that is not counted. */
static bool take_turn(struct ab_worker *side, uint64_t calls, struct arena *arena) {
    const struct case_run *run = side->session.run;
    struct run_request request = {.calls = calls,
                                  .warm_ups = run->needs_warm_up,
                                  .batches = run->batch_ns < 3 * PERCYCLE_BATCH_NS ? BATCHES_IN_A_TURN : 1};
    struct batches batches = measure(side, request, arena);
    size_t earlier = side->ns.batches.count;
    keep_batches(side, &batches, arena);
    if (!side->session.is_open || arena->failed)
        return false;
    ARENA_APPEND(arena, side->cycles.turns, percycle_middle_mean(side->cycles.batches.items + earlier, batches.count));
    ARENA_APPEND(arena, side->ns.turns, percycle_middle_mean(side->ns.batches.items + earlier, batches.count));
    return true;
}

/* The order is ABBA ABBA, which cancels a steady drift. */
static void alternate(struct ab_worker sides[static SIDES], int first, uint64_t calls, double length_ns,
                      struct arena *arena) {
    uint64_t began_ns = percycle_now_ns();
    for (int turn = 0;
         turn < MOST_TURNS && (turn < FEWEST_TURNS || turn % 2 || (double)(percycle_now_ns() - began_ns) < length_ns);
         turn++) {
        int leader = (first + turn + 1) % SIDES;
        if (!take_turn(&sides[leader], calls, arena) || !take_turn(&sides[!leader], calls, arena))
            return;
    }
}

/* Returns the case's memory, as a multiple of its core's own cache. */
static double footprint(const struct ab_worker *side) {
    return side->session.run->memory_bytes / percycle_context_own_cache_bytes(&side->session.env->machine->context);
}

/* A direct handoff warms nothing up. That is right where both builds fit in the cache together, or neither gains from
 * it. */
static bool suits_direct_handoff(const struct ab_worker *side) {
    return side->has_peer_socket && side->session.run->batch_ns < 3 * PERCYCLE_BATCH_NS &&
           !side->session.run->prepares && (footprint(side) <= 1 / FAR_FACTOR || footprint(side) >= FAR_FACTOR);
}

/* The workers hand the CPU straight to each other, so the two sides' batches lie several times closer in time. */
static void hand_off_directly(struct ab_worker sides[static SIDES], int first, uint64_t usual_calls, double length_ns,
                              struct arena *arena) {
    double call_ns = 0;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
        call_ns = fmax(call_ns, sides[side].session.run->batch_ns / (double)sides[side].session.run->calls_per_batch);
    double calls = footprint(&sides[SIDE_OLD]) >= FAR_FACTOR ? fmax(round(MEMORY_BATCH_NS / fmax(call_ns, 0.1)), 1)
                                                             : (double)usual_calls;
    struct run_request request = {
        .calls = (uint64_t)calls,
        .warm_ups = 1,
        .batches = (uint64_t)fmin(ceil(length_ns / (SIDES * (calls * call_ns + HANDOFF_NS))), MOST_TURNS),
        .hands_off = true};
    percycle_session_request(&sides[!first].session, request);

    percycle_session_request(&sides[first].session, request);
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        struct run_reply reply;
        percycle_session_collect(&sides[side].session, arena, &reply);
        struct batches batches = reply.batches;
        keep_batches(&sides[side], &batches, arena);
        /* A timer's tick spoils one batch in ten, and never two in a row. */
        for (size_t i = 0; i < batches.count; i++) {
            const struct batch_figures *batch = &batches.items[i], *next = i + 1 < batches.count ? batch + 1 : batch;
            ARENA_APPEND(arena, sides[side].cycles.turns, fmin(batch->cycles, next->cycles));
            ARENA_APPEND(arena, sides[side].ns.turns, fmin(batch->ns, next->ns));
        }
        percycle_session_renew_deadline(&sides[!side].session, &sides[side].session);
    }
}

size_t percycle_turns_take(struct ab_worker sides[static SIDES], int first, uint64_t calls, double length_ns,
                           struct arena *arena) {
    double warm_up_ns = percycle_timed_pass_warm_up_ns(sides[first].session.run);
    if (sides[first].session.run->batch_ns < warm_up_ns)
        measure(&sides[first], (struct run_request){.calls = calls, .warm_up_ns = warm_up_ns, .batches = 1}, arena);
    if (!sides[first].session.is_open)
        return 0;
    if (suits_direct_handoff(&sides[SIDE_OLD]) && suits_direct_handoff(&sides[SIDE_NEW]))
        hand_off_directly(sides, first, calls, length_ns, arena);
    else
        alternate(sides, first, calls, length_ns, arena);
    if (!sides[SIDE_OLD].session.is_open || !sides[SIDE_NEW].session.is_open || arena->failed)
        return 0;
    size_t old_turns = sides[SIDE_OLD].ns.turns.count, new_turns = sides[SIDE_NEW].ns.turns.count;
    return old_turns < new_turns ? old_turns : new_turns;
}
