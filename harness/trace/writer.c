#include "harness/trace/writer.h"

#include "harness/regions/frames.h"
#include "harness/trace/output.h"
#include "harness/trace/time_map.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { FLUSH_BYTES = 256 << 10, OPEN_CALLS_SHOWN = 32 };

#define OBSERVE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

const char *const percycle_loss_names[LOSSES] = {
    [LOSS_PAST_LIMIT] = "calls and dispatches left out of the trace by PERCYCLE_TRACE_LIMIT",
    [LOSS_UNWRITTEN] = "calls and dispatches that could not be written to the trace",
    [LOSS_NO_ROOM] = "calls and dispatches left out of the trace for their depth, or for lack of memory",
    [LOSS_METRIC] = "percycle_metric values left out of the trace, past 1024 names a call",
};

struct writer {
    struct output output;
    uint64_t room;   /* the records that the limit still allows */
    uint64_t passed; /* those that it has not allowed, and that have yet to be counted */
    double ns_per_subtick;
    struct thread_buffer *buffers; /* as the pass began. Later ones come before it in the list */
    bool has_warned;
    struct time_map times;
};

struct writer *percycle_writer_open(const struct trace_config *config, bool needs_pid, struct problem *problem) {
    const struct trace_format *format = config->is_csv ? &percycle_csv_trace : &percycle_chrome_trace;
    struct writer *writer = calloc(1, sizeof *writer + format->state_bytes);
    percycle_describe_problem(problem, "out of memory");
    if (!writer || !percycle_trace_file_open(&writer->output.file, config->pattern, config->rank, needs_pid, problem)) {
        free(writer);
        return NULL;
    }
    struct output *output = &writer->output;
    output->format = format;
    output->state = writer + 1;
    output->events = config->events;
    output->pid = (uint64_t)getpid();
    writer->room = config->limit;
    writer->ns_per_subtick = ldexp(1 / percycle_ticks_per_ns(), -SUBTICK_BITS);
    percycle_time_map_init(&writer->times, percycle_pair_clocks(), percycle_ticks_per_ns());
    format->begin(output);
    percycle_trace_output_flush(output, output->length);
    return writer;
}

void percycle_writer_free(struct writer *writer) {
    percycle_writer_disown(writer);
    percycle_trace_output_free(&writer->output);
    free(writer);
}

void percycle_writer_disown(struct writer *writer) {
    percycle_trace_file_disown(&writer->output.file);
}

/* Returns false if the next record is not to be written, and then counts it. */
static bool admits(struct writer *writer) {
    if (writer->room == 0) {
        writer->passed++;
        return false;
    }
    writer->room--;
    writer->output.unwritten += writer->output.error != 0;
    return !writer->output.error;
}

static void put_call(struct writer *writer, const struct thread_buffer *buffer, const struct call_record *record) {
    static const char *const notes[] = {[CALL_LEFT_OPEN] = "left open", [CALL_STILL_OPEN] = "still open"};

    percycle_tsan_acquire(buffer->table);
    if (!buffer->labels[record->node])
        buffer->labels[record->node] = buffer->table->nodes[record->node].label;
    size_t events = record->bytes > sizeof *record ? writer->output.events->count : 0;
    struct timed_call call = {
        .record = record,
        .track = buffer->track,
        .label = buffer->labels[record->node],
        .start_ns = percycle_time_map_ns(&writer->times, record->start_ticks),
        .end_ns = percycle_time_map_ns(&writer->times, record->end_ticks),
        .ns = record->ending == CALL_STILL_OPEN ? NAN : (double)record->subticks * writer->ns_per_subtick,
        .events = events ? record->events : NULL,
        .metrics = (const struct metric_record *)&record->events[events],
        .metric_count = (record->bytes - sizeof *record - events * sizeof(double)) / sizeof(struct metric_record),
        .note = notes[record->ending],
    };
    call.end_ns = call.end_ns < call.start_ns ? call.start_ns : call.end_ns;
    writer->output.format->call(&writer->output, &call);
}

/* Returns false unless the frame holds a call of the program's that was open at the tick `now`. */
static bool observe_frame(const struct thread_buffer *buffer, size_t depth, uint64_t now, struct call_record *record) {
    const struct frame *frame = &buffer->frames[1 + depth];
    *record = (struct call_record){sizeof *record, CALL_STILL_OPEN, .depth = (uint16_t)depth, .end_ticks = now,
                                   .cycles = NAN};
    record->start_ticks = OBSERVE(frame->ticks);
    uint64_t token = OBSERVE(frame->token);
    record->node = percycle_token_node(token);
    for (int field = 0; field < WORK_FIELDS; field++)
        record->work[field] = OBSERVE(frame->work[field]);
    return record->start_ticks && record->start_ticks <= now && record->start_ticks == OBSERVE(frame->ticks) &&
           !percycle_token_is_trial(token);
}

static void put_open_calls(struct writer *writer, bool is_last) {
    struct call_record record;
    for (const struct thread_buffer *buffer = writer->buffers; buffer; buffer = buffer->next) {
        for (size_t depth = 0; buffer->track && (is_last || depth < OPEN_CALLS_SHOWN); depth++) {
            if (!observe_frame(buffer, depth, writer->times.latest.ticks, &record))
                break;
            if (is_last ? admits(writer) : writer->room > 0) {
                put_call(writer, buffer, &record);
                writer->output.records += is_last;
            }
        }
    }
}

static void count_losses(struct writer *writer) {
    struct output *output = &writer->output;
    percycle_pool_count_loss(LOSS_PAST_LIMIT, writer->passed);
    percycle_pool_count_loss(LOSS_UNWRITTEN, output->unwritten);
    writer->passed = output->unwritten = 0;
    if (output->error && !writer->has_warned)
        percycle_say("percycle", "PERCYCLE_TRACE: cannot write %s: %s; the trace ends here", output->file.path,
                     strerror(output->error));
    writer->has_warned = output->error;
}

/* What is open and what was lost go last, for a killed program to leave behind, and the next flush replaces them. Rows
 * of CSV can be replaced only by the same rows grown longer, which holds once the limit lets no others in. */
static void flush(struct writer *writer, bool is_last) {
    struct output *output = &writer->output;
    size_t lasting = output->length;
    bool can_replace = !output->file.is_stream && (output->format->shows_open_calls || writer->room == 0);
    if (is_last || (can_replace && output->format->shows_open_calls))
        put_open_calls(writer, is_last);
    count_losses(writer);
    for (int loss = 0; loss < LOSSES && (is_last || can_replace); loss++) {
        uint64_t count = __atomic_load_n(&percycle_pool.losses[loss], __ATOMIC_RELAXED);
        if (count)
            output->format->loss(output, percycle_loss_names[loss], count, writer->times.latest.ns);
    }
    percycle_trace_output_flush(output, is_last ? output->length : lasting);
    count_losses(writer);
}

static void read_chunk(struct writer *writer, struct chunk *chunk) {
    struct output *output = &writer->output;
    for (size_t at = chunk->read, end = chunk->seen_used; at < end;) {
        const struct call_record *call = (const void *)&chunk->records[at];
        const struct dispatch_record *dispatch = (const void *)call;
        at += chunk->buffer ? call->bytes : dispatch->bytes;
        if (!admits(writer))
            continue;
        if (chunk->buffer)
            put_call(writer, chunk->buffer, call);
        else
            output->format->dispatch(output, dispatch, percycle_track_find(output, dispatch->dispatch.thread, false));
        output->records++;
        if (output->length >= FLUSH_BYTES)
            flush(writer, false);
    }
    chunk->read = chunk->seen_used;
}

/* Returns the last chunk of the pass. Nothing here allocates: a signal handler that wants the lock may have
 * interrupted malloc(). */
static const struct chunk *begin_pass(struct writer *writer) {
    struct buffer_pool *pool = &percycle_pool;
    pthread_mutex_lock(&pool->lock);
    percycle_chunk_seal(&pool->for_dispatches);
    pool->has_posted_wakeup = false;
    writer->buffers = pool->first;
    for (struct thread_buffer *buffer = pool->first; buffer; buffer = buffer->next)
        buffer->seen_ended = buffer->has_ended;
    for (struct chunk *chunk = pool->oldest; chunk; chunk = chunk->next) {
        chunk->seen_used = OBSERVE(chunk->used);
        chunk->seen_sealed = chunk->is_sealed;
    }
    const struct chunk *last = pool->newest;
    pthread_mutex_unlock(&pool->lock);
    /* After the look at the chunks, so that every tick in them lies before the pair. */
    percycle_time_map_add(&writer->times, percycle_pair_clocks());
    return last;
}

static void name_tracks(struct writer *writer) {
    struct output *output = &writer->output;
    for (struct thread_buffer *buffer = writer->buffers; buffer; buffer = buffer->next) {
        if (!buffer->track)
            buffer->track = percycle_track_find(output, buffer->id, true);
        struct track *track = buffer->track;
        if (!track)
            continue;
        pthread_mutex_lock(&percycle_pool.lock);
        bool is_new = buffer->has_new_name;
        if (is_new)
            memcpy(track->name, buffer->name, sizeof buffer->name);
        buffer->has_new_name = false;
        pthread_mutex_unlock(&percycle_pool.lock);
        if (is_new && (writer->room > 0 || track->has_rows))
            output->format->name_thread(output, track);
    }
}

/* A track outlives its thread only if rows may yet need its name. */
static void free_ended_buffers(struct writer *writer) {
    for (struct thread_buffer *buffer = writer->buffers, *next; buffer; buffer = next) {
        next = buffer->next;
        if (!buffer->seen_ended)
            continue;
        struct track *track = buffer->track;
        if (track && !buffer->has_launched && !track->has_stale_rows)
            percycle_track_forget(&writer->output, track);
        percycle_buffer_free(buffer);
    }
}

void percycle_writer_pass(struct writer *writer, bool is_last) {
    const struct chunk *last = begin_pass(writer);
    name_tracks(writer);
    struct chunk *previous = NULL;
    for (bool is_done = !last; !is_done;) {
        struct chunk *chunk = previous ? previous->next : percycle_pool.oldest;
        is_done = chunk == last;
        read_chunk(writer, chunk);
        if (chunk->seen_sealed)
            percycle_chunk_release(chunk, previous);
        else
            previous = chunk;
    }
    flush(writer, is_last);
    free_ended_buffers(writer);
    if (!is_last)
        return;
    if (!writer->output.error)
        writer->output.format->finish(&writer->output);
    count_losses(writer);
    percycle_trace_file_close(&writer->output.file);
}
