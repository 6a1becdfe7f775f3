/* A row's figure is a low quantile of short batches in fresh processes, so it holds nothing of a cost that only rare
 * calls pay. This pass makes the calls of a whole horizon in one process, and adds up what some batches took beyond
 * those around them. Noise does that too, but a real cost comes again in the next process: a small one in the same
 * batch, since each process makes the same calls, and a large one anywhere. */
#include "harness/bench/driver/pass_timed.h"
#include "harness/bench/driver/passes.h"
#include "harness/bench/driver/schedule.h"
#include "results/model/derived.h"
#include "results/model/samples.h"

#include <math.h>

/* A cost of a fifth that is in three batches of four adds this much to each. One in more is in the row's figure. */
#define SMALL_EXCESS 0.25

/* A busy sibling thread at most halves a core's speed. */
#define LARGE_EXCESS 1.5

enum { NEARBY_BATCHES = 16, RUNS_TO_BELIEVE = 3, MOST_BATCHES = 10000 };

/* Each is a share of the typical batch. */
struct excess {
    struct numbers small; /* of each batch */
    double large;         /* the mean over the batches */
};

static struct excess excess_of(const struct numbers *times, struct arena *arena) {
    struct excess excess = {0};
    for (size_t i = 0; i < times->count; i++) {
        size_t from = i > NEARBY_BATCHES ? i - NEARBY_BATCHES : 0, to = i + NEARBY_BATCHES + 1;
        double typical = percycle_quantile(times->items + from, (to < times->count ? to : times->count) - from, 0.25);
        double share = typical > 0 ? times->items[i] / typical - 1 : 0;
        ARENA_APPEND(arena, excess.small, share > SMALL_EXCESS && share <= LARGE_EXCESS ? share : 0);
        excess.large += share > LARGE_EXCESS ? share / (double)times->count : 0;
    }
    return excess;
}

/* Returns false if the worker did not end well. */
static bool run_once(struct run_env *env, struct case_run *run, struct run_request request, struct arena *arena,
                     struct excess *excess) {
    struct side_run side;
    struct run_reply reply = {0};
    if (percycle_side_run_open(&side, env, run, (struct worker_options){.pass = PASS_LONG_RUN}))
        percycle_session_measure(&side.session, request, arena, &reply);
    struct numbers times = {0};
    for (size_t i = 0; i < reply.batches.count; i++)
        ARENA_APPEND(arena, times,
                     percycle_case_needs_wall_time(run)
                         ? reply.batches.items[i].wall_ns
                         : reply.batches.items[i].ns - reply.batches.items[i].preempted_ns);
    *excess = excess_of(&times, arena);
    return percycle_side_run_close(&side, run) && times.count >= request.batches;
}

static double share_of(const struct excess *excess) {
    return percycle_mean(excess->small.items, excess->small.count) + excess->large;
}

static bool has_time_for(const struct run_env *env, const struct case_run *run, double ns) {
    double timeout_ns = percycle_options_timeout_ns(env->options);
    return timeout_ns == 0 || run->spent_ns + 2 * ns < timeout_ns;
}

/* Returns the share that rare calls add, or NaN if it could not be measured. */
static double measure(struct run_env *env, struct case_run *run, struct run_request request, struct arena *arena) {
    struct excess common = {0}, next;
    double run_ns = run->spent_ns / 2;
    for (int runs = 0; runs < RUNS_TO_BELIEVE; runs++) {
        double before_ns = run->spent_ns;
        if (!has_time_for(env, run, run_ns) || !run_once(env, run, request, arena, &next))
            return NAN;
        run_ns = run->spent_ns - before_ns;
        for (size_t i = 0; runs > 0 && i < common.small.count; i++)
            next.small.items[i] = fmin(next.small.items[i], common.small.items[i]);
        common = (struct excess){next.small, runs > 0 ? fmin(next.large, common.large) : next.large};
        if (share_of(&common) < PERCYCLE_NOTABLE_RARE_COST)
            return 0;
    }
    double horizons = floor(PERCYCLE_HORIZONS_TO_MEASURE / (1 + common.large));
    request.batches *= (uint64_t)horizons;
    if (common.large > 0 && horizons > 1 && has_time_for(env, run, horizons * run_ns) &&
        run_once(env, run, request, arena, &next))
        common.large = fmin(next.large, 2 * common.large);
    return share_of(&common);
}

static void look_for_rare_cost(struct run_env *env, struct case_run *run, void *state) {
    (void)state;
    struct row *row = run->row;
    if (percycle_case_is_on_gpu(run) || env->options->in_process || !(row->ns_per_call > 0))
        return;
    double budget_ns = env->options->budget_ns > 0 ? env->options->budget_ns : PERCYCLE_BUDGET_NS;
    double horizon_ns = PERCYCLE_HORIZON_NS * budget_ns / PERCYCLE_BUDGET_NS;
    double batch_ns = fmax(run->prepares ? run->batch_ns : row->ns_per_call * (double)run->calls_per_batch, 1e3);
    double batches = PERCYCLE_HORIZON_MARGIN * horizon_ns / batch_ns, stretch = ceil(batches / MOST_BATCHES);
    /* A call as long as the horizon holds every such cost. */
    if (batch_ns >= horizon_ns && run->calls_per_batch == 1)
        return;
    struct run_request request = {
        .pass = PASS_LONG_RUN,
        .calls = run->calls_per_batch * (uint64_t)stretch,
        .warm_ups = (uint64_t)ceil(percycle_timed_pass_warm_up_ns(run) / (stretch * batch_ns)),
        .batches = (uint64_t)fmax(ceil(batches / stretch), 2),
    };
    struct arena scratch = {0};
    row->rare_cost_share = round(measure(env, run, request, &scratch) * 1000) / 1000;
    run->result->arena.failed |= !percycle_arena_free(&scratch);
    run->result->context.horizon_ns = horizon_ns;
    if (row->rare_cost_share > 0)
        percycle_notes_add(&run->result->arena, &row->notes, NOTE_RARE_COST,
                           "rare calls add %.0f%% to this figure in a long run", 100 * row->rare_cost_share);
}

const struct driver_pass percycle_driver_pass_long_run = {.after_case = look_for_rare_cost};
