#include "harness/bench/driver/session.h"

#include "counters/ticks.h"
#include "harness/bench/driver/interrupt.h"
#include "harness/gpu/backends.h"
#include "results/formats/notes_json.h"

#include <math.h>

#define DEFAULT_TIMEOUT_NS 60e9
#define MOST_CALLS_PER_BATCH 0x1p32

int percycle_case_copies(const struct case_run *run) {
    return run->spec->threads ? run->spec->threads : 1;
}

bool percycle_case_is_on_gpu(const struct case_run *run) {
    return run->row->kind == ROW_GPU;
}

bool percycle_case_is_alive(const struct case_run *run) {
    return !run->row->error && !run->row->skipped;
}

double percycle_options_timeout_ns(const struct run_options *options) {
    /* Under a debugger, a case may rest at a breakpoint for as long as it likes. */
    return options->timeout_ns > 0 || options->in_process ? options->timeout_ns : DEFAULT_TIMEOUT_NS;
}

double percycle_session_age_ns(const struct session *session) {
    return (double)(percycle_now_ns() - session->began_ns);
}

void percycle_session_renew_deadline(struct session *session, const struct session *other) {
    if (other->process.timed_out)
        session->process.deadline_ns = percycle_now_ns() + (uint64_t)percycle_options_timeout_ns(other->env->options);
}

/* `problem` is NULL if the worker ended in good order. */
static bool end(struct session *session, const struct problem *problem) {
    struct case_run *run = session->run;
    struct arena *arena = &run->result->arena;
    if (problem && session->process.timed_out && !run->row->error)
        run->row->error = percycle_arena_text(arena, "timed out: it hung, or needs more than the --timeout of %g s",
                                              percycle_options_timeout_ns(session->env->options) / 1e9);
    else if (problem && !run->row->error && !percycle_interrupt_signal())
        run->row->error = percycle_arena_text(arena, "%s", problem->text);
    percycle_process_end(&session->process);
    run->spent_ns += percycle_session_age_ns(session) - (double)session->idle_ns;
    session->is_open = false;
    return !problem && percycle_case_is_alive(run);
}

static void take_outcome(struct case_run *run, const struct json_object *done) {
    struct result *result = run->result;
    const char *error = percycle_json_text(done, "error"), *skipped = percycle_json_text(done, "skipped");
    if (error)
        run->row->error = percycle_arena_text(&result->arena, "%s", error);
    else if (skipped)
        run->row->skipped = percycle_arena_text(&result->arena, "%s", skipped);
    struct notes notes = {0};
    percycle_notes_from_json(&result->arena, done, NOTES_OF_CASE, &notes, &(struct problem){""});
    percycle_notes_add_all(&result->arena, &run->row->notes, &notes);
    struct json_object *metrics = percycle_json_member(done, "metrics", json_type_object);
    if (!metrics)
        return;
    json_object_object_foreach(metrics, name, value) {
        percycle_figure_add(
            result, &run->row->metrics,
            (struct figure){percycle_arena_text(&result->arena, "%s", name), percycle_json_as_number(value), 1, NULL});
    }
}

/* Takes over `request`. A worker's time does not run while it waits, as it does for the other build's in `ab`. */
static void tell(struct session *session, struct json_object *request) {
    uint64_t now_ns = percycle_now_ns(), idle_ns = session->heard_ns ? now_ns - session->heard_ns : 0;
    session->idle_ns += idle_ns;
    if (session->process.deadline_ns) {
        session->process.deadline_ns += idle_ns;
        percycle_json_set_number(request, "time_left_ns",
                                 fmax((double)session->process.deadline_ns - (double)now_ns, 1));
    }
    percycle_process_tell(&session->process, request);
}

/* Returns the worker's answer if it is of the kind `expected`. Otherwise the session has ended, and `*ended_well` says
 * how. */
static struct json_object *hear(struct session *session, const char *expected, bool *ended_well) {
    struct problem problem;
    struct json_object *answer = percycle_process_hear(&session->process, &problem);
    session->heard_ns = percycle_now_ns();
    if (expected && percycle_message_is(answer, "is", expected))
        return answer;
    bool is_done = percycle_message_is(answer, "is", "done");
    if (is_done)
        take_outcome(session->run, answer);
    bool is_in_order = is_done && (!expected || !percycle_case_is_alive(session->run));
    if (answer && !is_in_order)
        percycle_describe_problem(&problem, "the worker answered out of turn");
    json_object_put(answer);
    *ended_well =
        end(session, is_in_order && percycle_process_await_exit(&session->process, &problem) ? NULL : &problem);
    return NULL;
}

static struct json_object *events_to_json(const struct event_list *events) {
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->events[i];
        struct json_object *entry = percycle_json_append(list, percycle_message("name", event->name));
        percycle_json_set(entry, "type", json_object_new_uint64(event->type));
        percycle_json_set(entry, "config", json_object_new_uint64(event->config));
        percycle_json_set(entry, "config1", json_object_new_uint64(event->config1));
        percycle_json_set(entry, "config2", json_object_new_uint64(event->config2));
        percycle_json_set_flag(entry, "exclude_user", event->exclude_user);
        percycle_json_set_flag(entry, "exclude_kernel", event->exclude_kernel);
    }
    return list;
}

static struct json_object *start_request(const struct session *session, const struct event_list *events) {
    const struct bench_case *spec = session->run->spec;
    const struct topology *topology = &session->env->topology;
    struct json_object *request = percycle_message("do", "start");
    percycle_json_set_number(request, "benchmark", (double)spec->benchmark_index);
    percycle_json_set_text(request, "name", spec->benchmark->name);
    struct json_object *args = percycle_json_set(request, "args", json_object_new_object());
    for (size_t i = 0; i < spec->params.count; i++)
        percycle_json_set_text(args, spec->params.items[i].name, spec->params.items[i].text);
    percycle_json_set_number(request, "threads", percycle_case_copies(session->run));
    percycle_json_set_flag(request, "cold", spec->cold);
    percycle_json_set_text(request, "clock",
                           session->env->clock.uses_pmu && !session->run->dumps ? "pmu" : "estimated");
    percycle_json_set_number(request, "device", session->env->options->device);

    percycle_json_set_number(request, "baton", session->run->baton);
    percycle_json_set_flag(request, "leads", session->run->leads);
    percycle_json_set_text(request, "callgrind_dumps", session->run->dumps);
    struct json_object *cpus = percycle_json_set(request, "cpus", json_object_new_array());
    for (int i = 0; i < topology->allowed; i++)
        percycle_json_append(cpus, json_object_new_int(topology->order[i]));
    percycle_json_set(request, "events", events_to_json(events));
    return request;
}

bool percycle_session_start(struct session *session, struct run_env *env, struct case_run *run,
                            const struct event_list *events) {
    *session = (struct session){.env = env, .run = run, .began_ns = percycle_now_ns(), .is_open = true};
    double timeout_ns = percycle_options_timeout_ns(env->options);
    uint64_t deadline_ns = timeout_ns > 0 ? session->began_ns + (uint64_t)fmax(timeout_ns - run->spent_ns, 1) : 0;
    struct problem problem;
    struct program program = *run->program;
    program.baton = run->baton;
    if (!percycle_process_start(&session->process, &program, deadline_ns, &problem))
        return end(session, &problem);
    tell(session, start_request(session, events));
    return true;
}

static void take_device(struct case_run *run, const struct json_object *ready) {
    struct json_object *gpu = percycle_json_member(ready, "gpu", json_type_object);
    const char *title = percycle_json_text(ready, "device");
    if (!gpu || !title || percycle_case_is_on_gpu(run))
        return;
    run->row->kind = ROW_GPU;
    run->row->device = percycle_arena_text(&run->result->arena, "%s", title);
    run->gpu_ghz = percycle_json_number(gpu, "rated_mhz") / 1e3;
    struct context_gpu facts;
    percycle_codec_decode(&percycle_context_gpu_codec, &run->result->arena, gpu, &facts);
    percycle_context_add_gpu(&run->result->context, &run->result->arena, &facts);
}

bool percycle_session_await_loop(struct session *session) {
    struct case_run *run = session->run;
    bool ended_well;
    struct json_object *ready = hear(session, "ready", &ended_well);
    if (!ready)
        return false;
    for (int field = 0; field < WORK_FIELDS; field++)
        run->step_work[field] = json_object_get_int64(
            json_object_object_get(json_object_object_get(ready, "work"), percycle_work_names[field]));
    run->own_threads = json_object_get_int(json_object_object_get(ready, "own_threads"));
    run->memory_bytes = percycle_json_number(ready, "memory_bytes");
    run->prepares = percycle_json_flag(ready, "prepares");
    take_device(run, ready);
    run->can_hand_off = percycle_json_flag(ready, "relays");
    json_object_put(ready);
    return true;
}

bool percycle_session_open(struct session *session, struct run_env *env, struct case_run *run,
                           const struct event_list *events) {
    return percycle_session_start(session, env, run, events) && percycle_session_await_loop(session);
}

/* False if there is no batch, or one whose cycles were not counted. */
static bool take_batches(struct session *session, const struct json_object *answer, uint64_t calls, struct arena *arena,
                         struct batches *batches) {
    enum { FIGURES = 4 };
    const struct json_object *list = json_object_object_get(answer, "batches");
    double all_calls = (double)calls * percycle_case_copies(session->run);
    bool is_whole = percycle_json_length(list) >= FIGURES;
    for (size_t i = 0; is_whole && i + FIGURES <= percycle_json_length(list); i += FIGURES) {
        double figures[FIGURES];
        for (size_t j = 0; j < FIGURES; j++) {
            figures[j] = percycle_json_as_number(json_object_array_get_idx(list, i + j)) / 1000;
            is_whole &= figures[j] >= 0;
        }
        ARENA_APPEND(arena, *batches,
                     (struct batch_figures){figures[0] / all_calls, figures[1] / all_calls, figures[2] / (double)calls,
                                            figures[3]});
        if (!percycle_case_is_on_gpu(session->run))
            percycle_quiet_record(&session->env->quiet, figures[3]);
    }
    return is_whole && !arena->failed;
}

void percycle_session_request(struct session *session, struct batch_request request) {
    struct run_env *env = session->env;
    struct json_object *order = percycle_message("do", "run");
    percycle_json_set_number(order, "calls", (double)request.calls);
    percycle_json_set_number(order, "warm_ups", (double)request.warm_ups);
    percycle_json_set_number(order, "warm_up_ns", round(request.warm_up_ns));
    percycle_json_set_number(order, "batches", (double)request.batches);
    percycle_json_set_number(order, "shortest_ns", round(request.shortest_ns));
    percycle_json_set_number(order, "longest_ns", round(request.longest_ns));
    percycle_json_set_number(order, "quiet_wanted", (double)request.quiet_wanted);
    percycle_json_set_number(order, "quiet_level", request.quiet_wanted ? percycle_quiet_level(&env->quiet) : 0);
    percycle_json_set_flag(order, "regions", request.with_regions);
    percycle_json_set_flag(order, "relay", request.relays);
    tell(session, order);
    session->ordered_calls = request.calls;
}

struct json_object *percycle_session_collect(struct session *session, struct arena *arena, struct batches *batches) {
    struct run_env *env = session->env;
    bool ended_well;
    struct json_object *answer = hear(session, "measured", &ended_well);
    if (!answer)
        return NULL;
    if (!take_batches(session, answer, session->ordered_calls, arena, batches)) {
        json_object_put(answer);
        end(session,
            session->run->dumps
                ? &(struct problem){"Valgrind wrote no count"}
                : &(struct problem){
                      "the cycle counter stopped: it was closed, or the kernel moved to another kind of core"});
        return NULL;
    }
    session->run->has_regions |= percycle_json_flag(answer, "has_regions");
    double ghz = percycle_json_number(answer, "ghz"), queue_ns = percycle_json_number(answer, "queue_ns");
    if (queue_ns >= 0)
        ARENA_APPEND(&session->run->result->arena, session->run->queue_ns, queue_ns);
    env->ghz_sum += ghz > 0 ? ghz : 0;
    env->ghz_count += ghz > 0;
    return answer;
}

struct json_object *percycle_session_measure(struct session *session, struct batch_request request, struct arena *arena,
                                             struct batches *batches) {
    percycle_session_request(session, request);
    return percycle_session_collect(session, arena, batches);
}

bool percycle_session_size_batches(struct session *session, double batch_ns) {
    double first_call_ns = 0;
    struct case_run *run = session->run;
    struct arena scratch = {0};
    for (uint64_t calls = 1, tries = 0; session->is_open && !run->calls_per_batch; tries++) {
        struct batches batches = {0};
        double began_ns = percycle_session_age_ns(session);
        struct batch_request request = {.calls = calls,
                                        .batches = tries && first_call_ns < PERCYCLE_LONG_CALL_NS ? 2 : 1};
        json_object_put(percycle_session_measure(session, request, &scratch, &batches));
        if (!session->is_open || batches.count == 0)
            break;
        double timed_ns = fmin(batches.items[0].wall_ns, batches.items[batches.count - 1].wall_ns) * (double)calls;
        double wall_ns = (percycle_session_age_ns(session) - began_ns) / (double)request.batches;
        /* Preparation is not timed, so it needs a bound of its own. */
        double growth = fmin(batch_ns / fmax(timed_ns, 1), run->prepares ? 5 * batch_ns / wall_ns : INFINITY);
        /* A GPU case has launched once already, so a long launch need not be timed twice. */
        bool is_warm = percycle_case_is_on_gpu(run) && timed_ns > PERCYCLE_LONG_CALL_NS;
        first_call_ns = tries ? first_call_ns : timed_ns;
        if ((growth < 1.25 && (tries > 0 || is_warm)) || (double)calls >= MOST_CALLS_PER_BATCH) {
            run->calls_per_batch = calls;
            run->needs_warm_up = timed_ns < PERCYCLE_LONG_CALL_NS || first_call_ns > 1.1 * timed_ns;
            run->batch_ns = run->prepares ? wall_ns : timed_ns;
        }
        calls = (uint64_t)fmin(ceil((double)calls * fmin(growth, 100)), MOST_CALLS_PER_BATCH);
    }
    percycle_arena_free(&scratch);
    return session->is_open;
}

bool percycle_session_close(struct session *session) {
    bool ended_well = false;
    if (session->is_open) {
        tell(session, percycle_message("do", "finish"));
        hear(session, NULL, &ended_well);
    }
    return ended_well;
}
