#include "harness/bench/pairs/turns.h"

#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define LEAST_TIME_LIMIT_NS 100e6

void percycle_turns_set_running(const struct pair_worker *side, const struct turn_plan *plan, bool is_running) {
    if (side->session.is_open && (plan->has_threads || side->session.run->own_threads))
        kill(side->session.process.pid, is_running ? SIGCONT : SIGSTOP);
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

static bool open_alone(struct pair_worker *side, struct run_env *env, struct case_run *run,
                       const struct turn_plan *plan) {
    bool is_open = percycle_session_open(&side->session, env, run, (struct worker_options){0});
    percycle_turns_set_running(side, plan, false);
    return is_open;
}

bool percycle_turns_open(struct pair_worker sides[static SIDES], enum side first, struct run_env *env,
                         struct case_run runs[static SIDES], struct turn_plan *plan, double usual_ns) {
    int ends[SIDES];
    plan->hands_off = plan->hands_off && make_peer_socket(ends, usual_ns + LEAST_TIME_LIMIT_NS);
    if (!plan->hands_off)
        return open_alone(&sides[first], env, &runs[first], plan) &&
               open_alone(&sides[!first], env, &runs[!first], plan);
    for (int side = !first, count = 0; count < SIDES; side = !side, count++) {
        struct worker_options options = {.peer_socket = ends[side], .goes_first = side == (int)first};
        percycle_session_start(&sides[side].session, env, &runs[side], options);
        close(ends[side]);
    }
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        if (sides[side].session.is_open)
            percycle_session_await_loop(&sides[side].session);
        percycle_session_renew_deadline(&sides[!side].session, &sides[side].session);
    }
    return sides[SIDE_OLD].session.is_open && sides[SIDE_NEW].session.is_open;
}

static bool run_alone(struct pair_worker sides[static SIDES], int index, const struct turn_plan *plan, uint64_t batches,
                      struct run_reply *reply, struct arena *arena) {
    struct pair_worker *side = &sides[index];
    percycle_turns_set_running(side, plan, true);
    percycle_session_measure(&side->session, (struct run_request){.calls = plan->calls[index], .batches = batches},
                             arena, reply);
    percycle_turns_set_running(side, plan, false);
    return side->session.is_open;
}

static void alternate(struct pair_worker sides[static SIDES], enum side first, const struct turn_plan *plan,
                      struct arena *arena) {
    struct run_reply reply;
    if (plan->first_batches > 0 && (!run_alone(sides, (int)first, plan, plan->first_batches, &reply, arena) ||
                                    !run_alone(sides, !first, plan, plan->first_batches, &reply, arena)))
        return;
    for (uint64_t turn = 0; turn < SIDES * plan->turns; turn++) {
        int side = (int)((first + turn) % SIDES);
        if (!run_alone(sides, side, plan, plan->turn_batches, &reply, arena))
            return;
        for (size_t i = 0; i < reply.batches.count; i++)
            ARENA_APPEND(arena, sides[side].batches, reply.batches.items[i]);
    }
}

/* With no driver in between, the two sides' batches lie several times closer in time. */
static void hand_off(struct pair_worker sides[static SIDES], enum side first, const struct turn_plan *plan,
                     struct arena *arena) {
    struct run_request request = {
        .warm_ups = plan->first_batches,
        .batches = plan->turns * plan->turn_batches,
        .turn_batches = plan->turn_batches,
    };
    for (int side = !first, count = 0; count < SIDES; side = !side, count++) {
        request.calls = plan->calls[side];
        percycle_session_request(&sides[side].session, request);
    }
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        struct run_reply reply;
        percycle_session_collect(&sides[side].session, arena, &reply);
        sides[side].batches = reply.batches;
        percycle_session_renew_deadline(&sides[!side].session, &sides[side].session);
    }
}

bool percycle_turns_take(struct pair_worker sides[static SIDES], enum side first, const struct turn_plan *plan,
                         struct arena *arena) {
    if (plan->hands_off)
        hand_off(sides, first, plan, arena);
    else
        alternate(sides, first, plan, arena);
    size_t wanted = plan->turns * plan->turn_batches;
    return sides[SIDE_OLD].batches.count == wanted && sides[SIDE_NEW].batches.count == wanted;
}
