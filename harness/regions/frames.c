#include "harness/regions/frames.h"

#include "harness/regions/slow_path.h"
#include "harness/regions/timing.h"
#include "harness/runtime/setup.h"

#include <math.h>

static struct frame_count *counts_of_top(const struct lane *lane) {
    return &lane->counts[(size_t)(lane->top - lane->frames) * lane->table->counter_count];
}

void percycle_start_frame_slowly(struct table *table, struct node *node) {
    struct node stand_in;
    struct tally tallies[TABLE_COUNTERS];
    stand_in.tallies = tallies;
    node = node ? node : &stand_in;
    struct frame_count *counts = counts_of_top(table->lane);
    uint64_t ticks = percycle_start_counters_at(table, node);
    for (size_t i = 0; i < table->counter_count; i++)
        if (table->counters[i].source)
            counts[i] = (struct frame_count){node->tallies[i].start, node->tallies[i].bias};
    percycle_start_frame(table->lane->top, ticks, node->start);
}

struct lane_mark percycle_mark_lane(struct lane *lane) {
    return (struct lane_mark){lane, lane->top, lane->level, lane->is_waiting};
}

/* A first level that stays taken only sends calls the slow way, so the fast way needs no guard. */
static void give_level_back(void *state) {
    const struct lane_mark *mark = state;
    struct lane *lane = mark->lane;
    lane->is_waiting = mark->is_waiting;
    lane->level = mark->level == 0 && lane->chunks[0]->used > CHUNK_ROOM - sizeof(struct call_record) ? 1 : mark->level;
}

void percycle_rewind_lane(struct lane_mark *mark) {
    for (struct lane *lane = mark->lane; lane->top > mark->top; lane->top--)
        PUBLISH(lane->top->ticks, 0);
    give_level_back(mark);
}

/* Gets a new chunk, and keeps the time that takes off the open regions. The caller has taken this level. */
static void make_room(struct lane *lane, size_t level) {
    bool was_waiting = lane->is_waiting; /* then a signal handler has interrupted a wait, which is excused already */
    struct instant began;
    lane->is_waiting = true;
    percycle_read_instant(lane->table, &began);
    percycle_renew_chunk(lane, level);
    if (!was_waiting)
        percycle_excuse_since(lane->table, &began);
    lane->is_waiting = was_waiting;
}

void percycle_make_room_and_leave(struct lane *lane) {
    struct lane_mark mark = percycle_mark_lane(lane);
    mark.level = 0;
    struct guard guard;
    percycle_guard(&guard, give_level_back, &mark);
    make_room(lane, 0);
    give_level_back(&mark);
    percycle_unguard(&guard);
}

void percycle_note_call_end(const struct table *table, const struct instant *now, struct call_end *end) {
    end->now = now;
    end->debt = table->debt;
    for (size_t i = 0; i < table->counter_count; i++)
        end->counter_debts[i] = table->counter_debts[i];
}

/* One call is too little to scale from, so a counter that missed any of it gives NaN. */
static double count_of_top(const struct lane *lane, size_t slot, const struct call_end *end) {
    const struct counter *counter = &lane->table->counters[slot];
    const struct frame_count *began = &counts_of_top(lane)[slot];
    const struct count *now = &end->now->counts[slot];
    if (!counter->source || counter->broken ||
        now->enabled - now->running != began->start.enabled - began->start.running ||
        (slot > 0 && now->value == 0 && !percycle_setup()->events[slot - 1].has_counted))
        return NAN;
    return (double)(int64_t)(now->value - began->start.value) + (began->bias - end->counter_debts[slot]);
}

static size_t event_count(const struct table *table) {
    return table->counter_count ? table->counter_count - 1 : 0;
}

static void fill_record(struct lane *lane, struct call_record *record, const struct call_end *end) {
    const struct table *table = lane->table;
    for (size_t i = 0; i < event_count(table); i++)
        record->events[i] = count_of_top(lane, 1 + i, end);
    struct metric_record *means = (struct metric_record *)&record->events[event_count(table)];
    uint16_t metric_count = 0;
    for (size_t i = lane->top->first_metric; i < lane->metric_count; i++) {
        const struct metric *metric = &lane->metrics[i];
        if (metric->count)
            means[metric_count++] = (struct metric_record){metric->name, metric->sum / (double)metric->count};
    }
    lane->metric_count = lane->top->first_metric;
    int64_t subticks = (int64_t)((end->now->ticks << SUBTICK_BITS) - (lane->top->start + end->debt));
    record->cycles =
        table->uses_pmu ? count_of_top(lane, 0, end) : (double)subticks * table->speed + lane->top->carried_cycles;
    lane->top->carried_cycles = 0;
    percycle_pop_frame(lane, record, end->now->ticks, subticks);
    record->bytes = (uint16_t)((char *)&means[metric_count] - (char *)record);
}

/* It takes as long as recording does, which a trial needs. */
static void discard_top(struct lane *lane, const struct call_end *end) {
    alignas(struct call_record) char scratch[sizeof(struct call_record) + TABLE_COUNTERS * sizeof(double)];
    lane->metric_count = lane->top->first_metric;
    fill_record(lane, (struct call_record *)scratch, end);
    __asm__ volatile("" : : "r"(scratch) : "memory");
}

/* NULL if there is no chunk to be had. It leaves room for a plain call after these bytes. */
static struct chunk *chunk_with_room(struct lane *lane, size_t level, size_t bytes) {
    if (level >= LANE_LEVELS)
        return NULL;
    if (!lane->chunks[level] || lane->chunks[level]->used + bytes + sizeof(struct call_record) > CHUNK_ROOM)
        make_room(lane, level);
    return lane->chunks[level];
}

static void record_top(struct lane *lane, enum call_ending ending, const struct call_end *end) {
    if (percycle_is_trial_token(lane->top->token)) {
        discard_top(lane, end);
        return;
    }
    size_t level = lane->level++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    size_t bytes = sizeof(struct call_record) + event_count(lane->table) * sizeof(double) +
                   (lane->metric_count - lane->top->first_metric) * sizeof(struct metric_record);
    /* A signal handler may have jumped or exited out of the call's beginning. */
    struct chunk *chunk = lane->top->ticks ? chunk_with_room(lane, level, bytes) : NULL;
    if (chunk) {
        struct call_record *record = (struct call_record *)&chunk->records[chunk->used];
        fill_record(lane, record, end);
        record->ending = ending;
        PUBLISH(chunk->used, chunk->used + record->bytes);
    } else {
        discard_top(lane, end);
        percycle_count_loss(LOSS_NO_ROOM, 1);
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    lane->level = level;
}

void percycle_record_calls(struct lane *lane, uint64_t token, const struct call_end *end) {
    /* A call that recursed too deep has no frame, and the search then stops at a shallower call of its node. */
    const struct frame *frame = lane->top;
    while (frame > lane->frames && !((frame->token | TOKEN_DEPTH) == (token | TOKEN_DEPTH) && frame->token <= token))
        frame--;
    if (token && frame == lane->frames)
        return;
    struct lane_mark mark = percycle_mark_lane(lane);
    struct guard guard;
    percycle_guard(&guard, give_level_back, &mark);
    while (lane->top > frame)
        record_top(lane, CALL_LEFT_OPEN, end);
    if (token && frame->token == token)
        record_top(lane, CALL_ENDED, end);
    percycle_unguard(&guard);
}

void percycle_trace_work(struct lane *lane, const percycle_work *work) {
    const uint64_t amounts[WORK_FIELDS] = {work->bytes_read, work->ops, work->bytes_written};
    uint64_t *totals = lane->top->work;
    /* A total that has been negative stays so, and is left out. */
    for (int field = 0; field < WORK_FIELDS; field++)
        PUBLISH(totals[field],
                (int64_t)(totals[field] | amounts[field]) < 0 ? UINT64_MAX : totals[field] + amounts[field]);
}

void percycle_trace_metric(struct lane *lane, const char *name, double value) {
    size_t first = lane->top->first_metric, at = first;
    while (at < lane->metric_count && lane->metrics[at].name != name)
        at++;
    if (at == LANE_METRICS || at - first == CALL_METRICS) {
        percycle_count_loss(LOSS_METRIC, 1);
        return;
    }
    if (at == lane->metric_count) {
        /* A signal handler may jump out once the place is taken, or use it until then. So it is emptied twice. */
        PUBLISH(lane->metrics[at].count, 0);
        PUBLISH(lane->metric_count, at + 1);
        PUBLISH(lane->metrics[at].count, 0);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        lane->metrics[at].sum = 0;
        lane->metrics[at].name = name;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    }
    lane->metrics[at].sum += value;
    lane->metrics[at].count++;
}

void percycle_retune_frames(struct lane *lane, uint64_t change, double faster_by) {
    for (struct frame *frame = lane->top; frame > lane->frames; frame--) {
        int64_t before_change = (int64_t)((change << SUBTICK_BITS) - (frame->start + lane->table->debt));
        if (frame->ticks && before_change > 0)
            frame->carried_cycles += (double)before_change * faster_by;
    }
}
