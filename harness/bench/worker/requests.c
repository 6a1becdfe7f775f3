#include "harness/bench/worker/requests.h"

#include "counters/machine.h"
#include "counters/quiet.h"
#include "counters/tick_rate.h"
#include "harness/gpu/device.h"
#include "harness/regions/registry.h"
#include "harness/runtime/report.h"
#include "results/formats/formats.h"
#include "results/model/samples.h"

#include <math.h>

enum { MOST_BATCHES = 1 << 16 };
enum { HARNESS_BYTES = 32 << 10 }; /* what its own stack and heap may grow by during a set-up */
#define MOST_CALLS 0x1p40
#define SHARE_OF_TIME_LEFT 0.9

struct json_object *percycle_await_message(struct channel *channel) {
    struct json_object *message;
    while (percycle_channel_receive(channel, -1, &message) == RECEIPT_WAITING)
        continue;
    return message;
}

uint64_t percycle_deadline_in(const struct json_object *message) {
    double left_ns = SHARE_OF_TIME_LEFT * percycle_json_number(message, "time_left_ns");
    return left_ns > 0 ? percycle_now_ns() + (uint64_t)fmin(left_ns, 0x1p62) : 0;
}

static double amount_in(const struct json_object *message, const char *key, double least, double most) {
    return fmin(fmax(percycle_json_number(message, key), least), most);
}

/* Takes over `answer`. */
static void answer_and_take_order(struct job *job, struct json_object *answer) {
    struct json_object *message =
        percycle_channel_send(job->channel, answer) ? percycle_await_message(job->channel) : NULL;
    job->order = (struct order){
        .calls = (uint64_t)amount_in(message, "calls", 1, MOST_CALLS),
        .warm_ups = (uint64_t)amount_in(message, "warm_ups", 0, MOST_BATCHES),
        .warm_up_ns = amount_in(message, "warm_up_ns", 0, INFINITY),
        .fewest_batches = (uint64_t)amount_in(message, "batches", 1, MOST_BATCHES),
        .shortest_ns = amount_in(message, "shortest_ns", 0, INFINITY),
        .longest_ns = amount_in(message, "longest_ns", 0, INFINITY),
        .quiet_level = amount_in(message, "quiet_level", 0, INFINITY),
        .quiet_wanted = (uint64_t)amount_in(message, "quiet_wanted", 0, MOST_BATCHES),
        .with_regions = percycle_json_flag(message, "regions"),
        .relays = percycle_json_flag(message, "relay"),
        .is_finish = !percycle_message_is(message, "do", "run"),
    };
    job->deadline_ns = percycle_deadline_in(message);
    json_object_put(message);
    if (job->order.with_regions)
        percycle_reset();
    job->batches_made = 0;
    percycle_arena_free(&job->answer.arena);
    job->answer = (struct answer){.began_ns = percycle_now_ns()};
}

/* What the body has touched so far, from any allocator, less what huge pages have added. */
static double memory_in_use(const struct job *job) {
    double bytes = percycle_resident_bytes() - job->memory_before, asked = 0;
    for (int i = 0; i < job->thread_count; i++) {
        for (size_t j = 0; j < job->members[i].buffers.count; j++) {
            bytes -= (double)job->members[i].buffers.items[j].usable_bytes;
            asked += (double)job->members[i].buffers.items[j].bytes;
        }
    }
    return asked > 0 && bytes <= HARNESS_BYTES ? asked : fmax(bytes, 0) + asked;
}

void percycle_take_first_order(struct job *job) {
    struct json_object *ready = percycle_message("is", "ready");
    /* The work of one step: a call on every member. */
    struct json_object *work = percycle_json_set(ready, "work", json_object_new_object());
    for (int field = 0; field < WORK_FIELDS; field++) {
        int64_t sum = 0;
        for (int i = 0; i < job->thread_count && sum >= 0; i++) {
            const percycle_work *own = &job->members[i].work;
            int64_t amount = (int64_t)(field == WORK_READ  ? own->bytes_read
                                       : field == WORK_OPS ? own->ops
                                                           : own->bytes_written);
            if (amount < 0 || __builtin_add_overflow(sum, amount, &sum))
                sum = -1;
        }
        percycle_json_set(work, percycle_work_names[field], json_object_new_int64(sum));
    }
    percycle_json_set_number(ready, "memory_bytes", memory_in_use(job));
    percycle_json_set_number(ready, "own_threads", job->own_threads);
    percycle_json_set_flag(ready, "prepares", job->members[0].before_each || job->cold);
    percycle_json_set_flag(ready, "relays",
                           job->thread_count == 1 && !job->own_threads && job->members[0].gpus.count == 0);
    const percycle_gpu *gpu = job->gpu.device;
    if (gpu) {
        struct context_gpu facts = percycle_gpu_context(gpu->backend->name, &gpu->device->facts);
        percycle_json_set(ready, "gpu", percycle_codec_encode(&percycle_context_gpu_codec, &facts));
        percycle_json_set_text(ready, "device",
                               percycle_gpu_title((char[GPU_TITLE_SIZE]){0}, gpu->backend->name, &gpu->device->facts));
    }
    percycle_peer_end_set_up(&job->baton);
    __atomic_store_n(&percycle_saw_muted_region, false, __ATOMIC_RELAXED); /* the set-up's regions are no child rows */
    answer_and_take_order(job, ready);
}

static void record_events(struct job *job) {
    bool is_exact = true;
    for (int i = 0; i < job->thread_count; i++)
        is_exact &= job->members[i].batch_is_exact;
    struct event_sums *sums = is_exact ? &job->answer.exact_events : &job->answer.other_events;
    sums->batches++;
    for (int i = 0; i < job->thread_count; i++)
        for (size_t event = 0; event < job->plan.list.count; event++)
            sums->counts[event] += job->members[i].sums[MEASURE_FIRST_EVENT + event];
}

/* The exact batches stand for all. */
static double event_total(const struct answer *answer, size_t event) {
    const struct event_sums *sums = answer->exact_events.batches ? &answer->exact_events : &answer->other_events;
    return sums->counts[event] / (double)sums->batches * (double)answer->batches.count;
}

static void record_batch(struct job *job) {
    struct answer *answer = &job->answer;
    struct batch_figures batch = {.wall_ns = job->batch_wall_ticks / percycle_ticks_per_ns(), .nops = INFINITY};
    for (int i = 0; i < job->thread_count; i++) {
        const percycle_bench *member = &job->members[i];
        double ticks = member->sums[MEASURE_TICKS], counted = member->sums[MEASURE_CYCLES];
        double busy_ticks = job->own_threads ? counted * percycle_ticks_per_ns() : ticks;
        batch.cycles += job->uses_pmu || job->callgrind.dumps ? counted : busy_ticks * member->speed;
        batch.ns += ticks / percycle_ticks_per_ns();
        batch.nops = fmin(batch.nops, member->nops);
        answer->speed_sum += member->speed * percycle_ticks_per_ns() / job->thread_count;
    }
    record_events(job);
    answer->quiet_batches += percycle_is_quiet(batch.nops, job->order.quiet_level);
    ARENA_APPEND(&answer->arena, answer->batches, batch);
}

static void record_gpu_batch(struct job *job) {
    ARENA_APPEND(&job->answer.arena, job->answer.batches, job->gpu.batch);
    if (!isnan(job->gpu.queue_ns))
        ARENA_APPEND(&job->answer.arena, job->answer.queue_ns, job->gpu.queue_ns);
}

static bool is_order_done(const struct job *job) {
    const struct order *order = &job->order;
    const struct answer *answer = &job->answer;
    double spent_ns = (double)(percycle_now_ns() - answer->began_ns);
    if (answer->batches.count >= MOST_BATCHES || answer->arena.failed)
        return true;
    /* Stop if another batch would overrun. */
    spent_ns += spent_ns / (double)job->batches_made;
    return answer->batches.count >= order->fewest_batches && spent_ns >= order->shortest_ns &&
           (answer->quiet_batches >= order->quiet_wanted || spent_ns >= order->longest_ns);
}

/* Whole numbers are several times quicker to print and to parse. */
static void add_batches(struct json_object *message, const struct answer *answer) {
    struct json_object *batches = percycle_json_set(message, "batches", json_object_new_array());
    for (size_t i = 0; i < answer->batches.count; i++) {
        const struct batch_figures *batch = &answer->batches.items[i];
        const double figures[] = {batch->cycles, batch->ns, batch->wall_ns, batch->nops};
        for (size_t j = 0; j < sizeof figures / sizeof *figures; j++)
            percycle_json_append(batches,
                                 json_object_new_int64(isnan(figures[j]) ? -1 : llround(fmax(figures[j], 0) * 1000)));
    }
}

static void add_events(struct json_object *message, const struct job *job) {
    struct json_object *events = percycle_json_set(message, "events", json_object_new_object());
    struct json_object *absent = percycle_json_set(message, "absent", json_object_new_object());
    struct json_object *scaled = percycle_json_set(message, "scaled", json_object_new_array());
    for (size_t measure = MEASURE_CYCLES; measure < job->members[0].meter.measure_count; measure++) {
        bool was_scaled = false;
        for (int i = 0; i < job->thread_count; i++)
            was_scaled |= job->members[i].meter.was_scaled[measure];
        const char *name =
            measure == MEASURE_CYCLES ? "cycles" : job->plan.list.events[measure - MEASURE_FIRST_EVENT].name;
        if (was_scaled)
            percycle_json_append(scaled, json_object_new_string(name));
    }
    for (size_t i = 0; i < job->plan.list.count; i++) {
        const char *name = job->plan.list.events[i].name;
        enum event_fate fate = job->plan.fates[i];
        double total = event_total(&job->answer, i);
        bool stayed_at_zero = job->members[0].end.counts[MEASURE_FIRST_EVENT + i].value == 0 && total <= 0;
        if (fate == EVENT_ABSENT || (fate == EVENT_UNPROVEN && stayed_at_zero))
            percycle_json_set_text(absent, name, job->plan.whys[i]);
        else if (fate != EVENT_DEFERRED && isnan(total))
            percycle_json_set_text(absent, name, "its counter was closed, or lost its place on the PMU");
        else if (fate != EVENT_DEFERRED)
            percycle_json_set_number(events, name, fmax(total, 0));
    }
}

static void add_regions(struct json_object *message) {
    struct result *regions = percycle_snapshot_regions();
    struct json_object *rows = regions ? percycle_json_set(message, "rows", json_object_new_array()) : NULL;
    if (rows) {
        FOR_EACH_ROW (row, &regions->rows)
            percycle_json_append(rows, percycle_row_to_json(row));
    }
    percycle_result_free(regions);
}

/* If the other worker has died or hung, the order ends with the next batch, so that this one is not blamed. */
void percycle_await_turn(struct job *job) {
    bool has_baton = job->batches_made == 0 && percycle_json_flag(job->request, "leads");
    if (job->order.relays && !has_baton && !percycle_peer_await_turn(&job->baton))
        job->order.warm_ups = job->order.fewest_batches = 0;
}

static void add_core_figures(struct json_object *message, const struct job *job) {
    add_events(message, job);
    percycle_json_set_number(message, "ghz", job->answer.speed_sum / (double)job->answer.batches.count);
    percycle_json_set_flag(message, "has_regions", __atomic_load_n(&percycle_saw_muted_region, __ATOMIC_RELAXED));
    if (job->order.with_regions)
        add_regions(message);
}

void percycle_end_batch(struct job *job) {
    if (job->batches_made++ >= job->order.warm_ups &&
        (double)(percycle_now_ns() - job->answer.began_ns) >= job->order.warm_up_ns)
        (job->gpu.device ? record_gpu_batch : record_batch)(job);
    job->batch_wall_ticks = 0;
    if (percycle_job_is_over(job)) {
        job->order.is_finish = true;
        return;
    }
    if (job->order.relays)
        percycle_peer_pass_turn(&job->baton);
    if (!is_order_done(job))
        return;
    struct json_object *message = percycle_message("is", "measured");
    add_batches(message, &job->answer);
    if (job->gpu.device)
        percycle_json_set_number(message, "queue_ns",
                                 percycle_median(job->answer.queue_ns.items, job->answer.queue_ns.count));
    else
        add_core_figures(message, job);
    answer_and_take_order(job, message);
}
