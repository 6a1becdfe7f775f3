/* A kernel may call percycle_add_work() or percycle_metric() from any thread, and from inside regions of its own. To
 * sort that out costs time, so the timed batches only notice such a call, and this pass does the counting. */
#include "harness/bench/driver/passes.h"

/* It makes one call for so many timed ones. */
enum { TIMED_CALLS_FOR_EACH = 4 };

static bool is_needed(const struct case_run *run) {
    return run->adds_work || run->adds_metrics;
}

static double cost(struct session *session, void *state) {
    (void)state;
    return is_needed(session->run) ? 1.0 / TIMED_CALLS_FOR_EACH : 0;
}

static void count_work(struct session *session, void *state, struct timed_round round) {
    (void)state;
    if (!is_needed(session->run) || round.steps == 0)
        return;
    uint64_t steps = (round.steps + TIMED_CALLS_FOR_EACH - 1) / TIMED_CALLS_FOR_EACH;
    struct arena scratch = {0};
    struct run_reply reply;
    if (percycle_session_measure(session, (struct run_request){PASS_ADDED_WORK, steps, .batches = 1}, &scratch, &reply))
        percycle_work_mean_add(&session->run->work_in_loop, reply.added_work, (double)steps);
    percycle_arena_free(&scratch);
}

const struct driver_pass percycle_driver_pass_added_work = {.cost = cost, .run = count_work};
