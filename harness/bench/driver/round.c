#include "harness/bench/driver/round.h"

#include <math.h>

#define OWN_THREADS_BATCH_NS 1e6
#define MOST_BATCHES_IN_A_ROUND 1000
#define SHARE_ALWAYS_MEASURED 0.6

/* A core lets its vector units come up to speed in steps. On Zen 3 an AVX2 kernel ran up to 70% slower for 2 ms. */
#define WARM_UP_NS 3e6

enum { QUIET_BATCHES_WANTED = 16, FEWEST_BATCHES = 3 };

bool percycle_round_can_be_quiet(const struct run_env *env, const struct case_run *run) {
    return !run->own_threads && !percycle_case_is_on_gpu(run) &&
           percycle_case_copies(run) <= env->topology.separate_cores;
}

static bool is_settled(const struct event_samples *event) {
    return event->per_call.count > 0 || event->absent;
}

bool percycle_round_lacks_events(const struct run_env *env, const struct measured_case *measured) {
    for (size_t i = 0; i < env->events.count; i++)
        if (!is_settled(&measured->events[i]) && !percycle_case_is_on_gpu(&measured->run))
            return true;
    return false;
}

/* A worker counts as many events as fit, so those counted least often go first. */
static void choose_events(const struct run_env *env, const struct measured_case *measured, struct event_list *chosen) {
    chosen->count = 0;
    for (size_t turns = 0; turns <= measured->rounds.count; turns++)
        for (size_t i = 0; i < env->events.count; i++)
            if (measured->events[i].per_call.count == turns && !(measured->events[i].absent && turns == 0))
                chosen->events[chosen->count++] = env->events.events[i];
}

static void take_events(const struct run_env *env, struct measured_case *measured, const struct json_object *answer,
                        double calls) {
    struct result *result = measured->run.result;
    for (size_t i = 0; i < env->events.count; i++) {
        const char *name = env->events.events[i].name;
        double total = percycle_json_number(json_object_object_get(answer, "events"), name);
        const char *absent = percycle_json_text(json_object_object_get(answer, "absent"), name);
        if (!isnan(total))
            ARENA_APPEND(&result->arena, measured->events[i].per_call, total / calls);
        else if (absent)
            measured->events[i].absent = percycle_arena_text(&result->arena, "%s", absent);
    }
    const struct json_object *scaled = json_object_object_get(answer, "scaled");
    for (size_t i = 0; i < percycle_json_length(scaled); i++)
        percycle_row_note_scaled(result, measured->run.row,
                                 json_object_get_string(json_object_array_get_idx(scaled, i)));
}

static struct batch_request plan_batches(const struct session *session, const struct measured_case *measured,
                                         double allowance_ns, bool is_warm) {
    const struct case_run *run = &measured->run;
    double fixed_ns = fmax(percycle_session_age_ns(session), measured->fixed_ns);
    /* A set-up that has used up the budget must not leave only cold batches, so a little is added to it. */
    double warm_up_ns = percycle_case_is_on_gpu(run) ? PERCYCLE_GPU_WARM_UP_NS : WARM_UP_NS;
    double left_ns = fmax(allowance_ns - fixed_ns, fmin(2 * warm_up_ns, fixed_ns / 3));
    left_ns /= 1 + (run->has_regions ? measured->children.cost_ratio : 0);
    bool is_slow = run->batch_ns > fmax(allowance_ns, left_ns);
    return (struct batch_request){
        .calls = run->calls_per_batch,
        .warm_ups = !is_warm && run->needs_warm_up,
        .warm_up_ns = is_slow ? 0 : fmin(warm_up_ns, left_ns / 2),
        .batches = is_slow ? 1 : FEWEST_BATCHES,
        .shortest_ns = left_ns * (percycle_round_can_be_quiet(session->env, run) ? SHARE_ALWAYS_MEASURED : 1),
        .longest_ns = left_ns,
        .quiet_wanted = percycle_round_can_be_quiet(session->env, run) ? QUIET_BATCHES_WANTED : 0,
    };
}

void percycle_round_run(struct run_env *env, struct measured_case *measured, double allowance_ns) {
    struct case_run *run = &measured->run;
    struct event_list events;
    choose_events(env, measured, &events);
    percycle_run_env_find_quiet_cpu(env);
    struct session session;
    if (!percycle_session_open(&session, env, run, &events))
        return;

    bool is_first = run->calls_per_batch == 0;
    double batch_ns = percycle_case_is_on_gpu(run) ? PERCYCLE_GPU_BATCH_NS
                      : run->own_threads           ? OWN_THREADS_BATCH_NS
                                                   : PERCYCLE_BATCH_NS;
    if (!percycle_session_size_batches(&session, fmax(batch_ns, allowance_ns / MOST_BATCHES_IN_A_ROUND)) ||
        (is_first && run->has_regions && !percycle_regions_pass_gauge(&session, &measured->children)))
        return;

    struct round round = {0};
    double began_ns = percycle_session_age_ns(&session);
    struct json_object *answer = percycle_session_measure(
        &session, plan_batches(&session, measured, allowance_ns, is_first), &run->result->arena, &round.batches);
    round.steps = round.batches.count * run->calls_per_batch;
    if (answer && run->has_regions)
        percycle_regions_pass_run(&session, &measured->children, round.steps, measured->rounds.count);
    double measuring_ns = percycle_session_age_ns(&session) - began_ns;
    if (percycle_session_close(&session)) {
        ARENA_APPEND(&run->result->arena, measured->rounds, round);
        take_events(env, measured, answer, (double)round.steps * percycle_case_copies(run));
        measured->fixed_ns = percycle_session_age_ns(&session) - measuring_ns;
    }
    json_object_put(answer);
}
