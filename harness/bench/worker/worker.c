#include "harness/bench/worker/worker.h"

#include "counters/machine.h"
#include "harness/bench/cases/axes.h"
#include "harness/bench/worker/requests.h"
#include "harness/bench/worker/team.h"
#include "results/formats/notes_json.h"

#include <stdio.h>
#include <stdlib.h>

static struct json_object *list_benchmarks(const struct benchmark_list *benchmarks) {
    struct json_object *message = percycle_message("is", "list");
    struct json_object *list = percycle_json_set(message, "benchmarks", json_object_new_array());
    for (size_t i = 0; i < benchmarks->count; i++) {
        const struct benchmark *benchmark = &benchmarks->items[i];
        struct json_object *entry = percycle_json_append(list, percycle_message("name", benchmark->name));
        struct arena scratch = {0};
        percycle_json_set_text(entry, "axes", percycle_spell_out_axes(&scratch, benchmark->axes));
        percycle_arena_free(&scratch);
        percycle_json_set_text(entry, "compiler", benchmark->compiler);
        percycle_json_set_text(entry, "flags", benchmark->flags);
        percycle_json_set_flag(entry, "optimised", benchmark->optimised);
    }
    return message;
}

static uint64_t integer_in(const struct json_object *object, const char *key) {
    return json_object_get_uint64(json_object_object_get(object, key));
}

/* The driver has encoded the events, which spares every worker the start-up of libpfm4. */
static void read_events(struct event_list *list, const struct json_object *events) {
    for (list->count = 0; list->count < percycle_json_length(events) && list->count < PERCYCLE_MAX_EVENTS;
         list->count++) {
        const struct json_object *entry = json_object_array_get_idx(events, list->count);
        struct event *event = &list->events[list->count];
        *event = (struct event){
            .type = (uint32_t)integer_in(entry, "type"),
            .config = integer_in(entry, "config"),
            .config1 = integer_in(entry, "config1"),
            .config2 = integer_in(entry, "config2"),
            .exclude_user = percycle_json_flag(entry, "exclude_user"),
            .exclude_kernel = percycle_json_flag(entry, "exclude_kernel"),
        };
        const char *name = percycle_json_text(entry, "name");
        snprintf(event->name, sizeof event->name, "%s", name ? name : "");
    }
}

static struct json_object *report_outcome(const struct row *outcome) {
    struct json_object *message = percycle_message("is", "done");
    percycle_json_set_text(message, "error", outcome->error);
    percycle_json_set_text(message, "skipped", outcome->skipped);
    percycle_notes_to_json(message, &outcome->notes);
    struct json_object *metrics = percycle_json_set(message, "metrics", json_object_new_object());
    for (size_t i = 0; i < outcome->metrics.count; i++)
        percycle_json_set_number(metrics, outcome->metrics.items[i].name, outcome->metrics.items[i].value);
    return message;
}

static struct json_object *run_case(struct channel *channel, const struct benchmark_list *benchmarks,
                                    const struct json_object *request) {
    uint64_t index = integer_in(request, "benchmark"), threads = integer_in(request, "threads");
    struct job job = {
        .channel = channel,
        .request = request,
        .uses_pmu = percycle_message_is(request, "clock", "pmu"),
        .cold = percycle_json_flag(request, "cold"),
        .baton = {.fd = (int)integer_in(request, "baton")},
        .callgrind = {.dumps = percycle_json_text(request, "callgrind_dumps")},
        .deadline_ns = percycle_deadline_in(request),
        .memory_before = percycle_resident_bytes(),
        .thread_count = (int)threads,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .texts = percycle_result_new(),
    };
    if (index >= benchmarks->count || !percycle_message_is(request, "name", benchmarks->items[index].name)) {
        job.outcome.error = "the worker does not have this benchmark; registration must be the same in every process";
    } else if (threads < 1 || threads > (uint64_t)percycle_team_allowed_cpus(&job)) {
        job.outcome.error = "the worker was given too few CPUs for its threads";
    } else if (!job.texts || !(job.members = aligned_alloc(alignof(percycle_bench), threads * sizeof *job.members))) {
        job.outcome.error = "out of memory";
    } else {
        job.benchmark = &benchmarks->items[index];
        read_events(&job.plan.list, json_object_object_get(request, "events"));
        percycle_meter_plan_events(&job.plan, job.uses_pmu);
        percycle_peer_begin_set_up(&job.baton, percycle_json_flag(request, "leads"));
        percycle_team_run(&job);
    }
    struct json_object *outcome = report_outcome(&job.outcome);
    percycle_arena_free(&job.answer.arena);
    free(job.members);
    percycle_result_free(job.texts);
    return outcome;
}

void percycle_worker_serve(int fd) {
    struct channel channel = {.fd = fd};
    const struct benchmark_list *benchmarks = percycle_own_benchmarks();
    percycle_capture(0);

    struct json_object *hello = percycle_message("is", "percycle worker");
    percycle_json_set_number(hello, "oldest", PROTOCOL_OLDEST);
    percycle_json_set_number(hello, "newest", PROTOCOL_NEWEST);
    percycle_json_set_text(hello, "version", percycle_version());
    struct json_object *request = percycle_channel_send(&channel, hello) ? percycle_await_message(&channel) : NULL;
    if (benchmarks && percycle_message_is(request, "do", "list"))
        percycle_channel_send(&channel, list_benchmarks(benchmarks));
    else if (benchmarks && percycle_message_is(request, "do", "start"))
        percycle_channel_send(&channel, run_case(&channel, benchmarks, request));
    json_object_put(request);
    percycle_channel_close(&channel);
}
