/* The trace as an array of Chrome trace events, one on each line. The file is whole JSON after every write. */
#include "base/json.h"
#include "harness/regions/thread_buffer.h"
#include "harness/trace/output.h"
#include "harness/trace/queue_tracks.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define ENDING "\n]\n"
enum { ENDING_BYTES = sizeof ENDING - 1, BLANK_BYTES = 64 << 10 };

struct chrome {
    void *queues;
    uint64_t arrows;
    size_t event_start;
    uint64_t ids_track; /* the track that `ids` is for */
    size_t ids_length;
    char ids[80], blanks[BLANK_BYTES];
};

static char *quote(const char *text) {
    struct json_object *string = json_object_new_string(text);
    const char *line = percycle_json_line(string);
    char *quoted = line ? strdup(line) : NULL;
    json_object_put(string);
    return quoted;
}

static void put_microseconds(struct output *output, uint64_t ns) {
    percycle_trace_put_integer(output, ns / 1000);
    unsigned rest = (unsigned)(ns % 1000);
    char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10), (char)('0' + rest % 10)};
    percycle_trace_put_bytes(output, fraction, sizeof fraction);
}

static void put_ids(struct output *output, uint64_t track_id) {
    struct chrome *chrome = output->state;
    if (chrome->ids_track != track_id)
        chrome->ids_length = (size_t)snprintf(chrome->ids, sizeof chrome->ids,
                                              ",\"pid\":%llu,\"tid\":%llu,\"ts\":", (unsigned long long)output->pid,
                                              (unsigned long long)track_id);
    chrome->ids_track = track_id;
    percycle_trace_put_bytes(output, chrome->ids, chrome->ids_length);
}

/* Writes an event up to the value of its name. */
static inline __attribute__((always_inline)) void begin_event(struct output *output, const char *kind,
                                                              uint64_t track_id, uint64_t ns) {
    ((struct chrome *)output->state)->event_start = output->length;
    percycle_trace_put(output, output->offset + output->length ? ",\n{" : "[\n{");
    percycle_trace_put(output, kind);
    put_ids(output, track_id);
    put_microseconds(output, ns);
    percycle_trace_put(output, ",\"name\":");
}

static void end_event(struct output *output) {
    percycle_trace_put(output, "}");
    size_t start = ((struct chrome *)output->state)->event_start, size = output->length - start;
    size_t gap = percycle_trace_gap_before(output, start);
    if (gap && percycle_trace_output_extend(output, gap)) {
        memmove(output->text + start + gap, output->text + start, size);
        memset(output->text + start, ' ', gap);
    }
}

/* Writes a member of the open object, up to its value. */
static inline __attribute__((always_inline)) void put_key(struct output *output, const char *key) {
    if (!output->error && output->text[output->length - 1] != '{')
        percycle_trace_put(output, ",");
    percycle_trace_put(output, "\"");
    percycle_trace_put(output, key);
    percycle_trace_put(output, "\":");
}

static void put_text(struct output *output, const char *key, const char *text) {
    if (!text)
        return;
    put_key(output, key);
    percycle_trace_put_quoted(output, text);
}

static void put_if_known(struct output *output, const char *key, uint64_t integer) {
    if ((int64_t)integer <= 0)
        return;
    put_key(output, key);
    percycle_trace_put_integer(output, integer);
}

static void begin_arguments(struct output *output, double cycles, const uint64_t work[static WORK_FIELDS]) {
    percycle_trace_put(output, ",\"args\":{");
    if (isfinite(cycles)) {
        percycle_trace_put(output, "\"cycles\":");
        percycle_trace_put_count(output, cycles);
    }
    for (int field = 0; field < WORK_FIELDS; field++)
        put_if_known(output, percycle_work_names[field], work[field]);
}

static void put_duration(struct output *output, uint64_t ns) {
    percycle_trace_put(output, ",\"dur\":");
    put_microseconds(output, ns);
}

static void put_name(struct output *output, const char *kind, uint64_t track_id, const char *name) {
    begin_event(output, "\"ph\":\"M\"", track_id, 0);
    percycle_trace_put_quoted(output, kind);
    percycle_trace_put(output, ",\"args\":{");
    put_text(output, "name", name);
    percycle_trace_put(output, "}");
    end_event(output);
}

static void begin(struct output *output) {
    struct chrome *chrome = output->state;
    memset(chrome->blanks, ' ', sizeof chrome->blanks);
    put_name(output, "process_name", output->pid, program_invocation_short_name);
}

static void name_thread(struct output *output, struct track *track) {
    put_name(output, "thread_name", track->id, track->name);
}

/* Does the same for a member whose name is the user's. */
static void put_cached_key(struct output *output, const struct track *track, const char *key) {
    if (!output->error && output->text[output->length - 1] != '{')
        percycle_trace_put(output, ",");
    percycle_trace_put_cached(output, track, key);
    percycle_trace_put(output, ":");
}

static void put_figures(struct output *output, const struct timed_call *call) {
    if (call->events) {
        put_key(output, "events");
        percycle_trace_put(output, "{");
        for (size_t i = 0; i < output->events->count; i++) {
            if (isfinite(call->events[i])) {
                put_cached_key(output, call->track, output->events->events[i].name);
                percycle_trace_put_count(output, call->events[i]);
            }
        }
        percycle_trace_put(output, "}");
    }
    if (call->metric_count) {
        put_key(output, "metrics");
        percycle_trace_put(output, "{");
        for (size_t i = 0; i < call->metric_count; i++) {
            if (isfinite(call->metrics[i].mean)) {
                put_cached_key(output, call->track, call->metrics[i].name);
                percycle_trace_put_number(output, call->metrics[i].mean);
            }
        }
        percycle_trace_put(output, "}");
    }
}

static void put_call(struct output *output, const struct timed_call *call) {
    begin_event(output, "\"ph\":\"X\",\"cat\":\"region\"", call->track->id, call->start_ns);
    percycle_trace_put_cached(output, call->track, call->label);
    put_duration(output, call->end_ns - call->start_ns);
    begin_arguments(output, call->record->cycles, call->record->work);
    put_figures(output, call);
    put_text(output, "note", call->note);
    call->track->has_rows = true;
    percycle_trace_put(output, "}");
    end_event(output);
}

/* Returns the ID of the track that takes the span, or 0 without memory. */
static uint64_t place_on_queue(struct output *output, const char *queue, struct span span) {
    struct queue_track *track = percycle_queue_tracks_place(&((struct chrome *)output->state)->queues, queue, span);
    char *name = NULL;
    if (!track || (!track->id && track->number > 1 && asprintf(&name, "%s (%u)", queue, track->number) < 0)) {
        output->error = ENOMEM;
        return 0;
    }
    if (!track->id) {
        track->id = percycle_pool_new_track_id();
        put_name(output, "thread_name", track->id, name ? name : queue);
    }
    free(name);
    return track->id;
}

static void put_extent(struct output *output, const char *key, const size_t *sizes, unsigned dimensions) {
    if (!dimensions || !sizes[0])
        return;
    put_key(output, key);
    percycle_trace_put(output, "\"");
    percycle_trace_put_extent(output, sizes, dimensions);
    percycle_trace_put(output, "\"");
}

static void put_dispatch_arguments(struct output *output, const struct traced_dispatch *dispatch) {
    const percycle_work *work = &dispatch->work;
    begin_arguments(output, dispatch->cycles, (uint64_t[]){work->bytes_read, work->ops, work->bytes_written});
    put_text(output, "command", dispatch->command);
    put_extent(output, "grid", dispatch->grid, dispatch->dimensions);
    put_extent(output, "group", dispatch->group, dispatch->dimensions);
    put_if_known(output, "queued_ns", dispatch->queued_ns);
    put_if_known(output, "submitted_ns", dispatch->submitted_ns);
    put_if_known(output, "device_ns", dispatch->device_ns);
    put_text(output, "error", dispatch->error);
    percycle_trace_put(output, "}");
}

static void put_arrow_end(struct output *output, const char *kind, uint64_t track_id, uint64_t ns) {
    begin_event(output, kind, track_id, ns);
    percycle_trace_put(output, "\"launch\",\"cat\":\"launch\",\"id\":");
    percycle_trace_put_integer(output, ((struct chrome *)output->state)->arrows);
    end_event(output);
}

/* An arrow needs a slice to start from. One of a single nanosecond cannot lie across the edge of a region. */
static void put_launch(struct output *output, const struct traced_dispatch *dispatch, uint64_t ns) {
    begin_event(output, "\"ph\":\"X\",\"cat\":\"launch\"", dispatch->thread, ns);
    percycle_trace_put(output, "\"launch\"");
    put_duration(output, 1);
    percycle_trace_put(output, ",\"args\":{");
    put_text(output, "label", dispatch->label);
    percycle_trace_put(output, "}");
    end_event(output);
}

static void put_dispatch(struct output *output, const struct dispatch_record *record, struct track *launcher) {
    const struct traced_dispatch *dispatch = &record->dispatch;
    uint64_t launched_ns = dispatch->queued_ns ? dispatch->queued_ns : dispatch->submitted_ns;
    bool has_run = dispatch->start_ns && dispatch->end_ns >= dispatch->start_ns, has_launch = launcher && launched_ns;
    uint64_t start = has_run ? dispatch->start_ns : launched_ns ? launched_ns : record->recorded_ns;
    uint64_t length = has_run ? dispatch->end_ns - start : 0;
    uint64_t track_id = place_on_queue(output, dispatch->queue ? dispatch->queue : "queue",
                                       (struct span){start, start + (length ? length : 1)});
    if (has_launch)
        put_launch(output, dispatch, launched_ns);
    if (has_launch && has_run) {
        ((struct chrome *)output->state)->arrows++;
        put_arrow_end(output, "\"ph\":\"s\"", launcher->id, launched_ns);
    }
    begin_event(output, has_run ? "\"ph\":\"X\",\"cat\":\"gpu\"" : "\"ph\":\"i\",\"s\":\"t\",\"cat\":\"failed\"",
                track_id, start);
    percycle_trace_put_quoted(output, dispatch->label);
    if (has_run)
        put_duration(output, length);
    put_dispatch_arguments(output, dispatch);
    end_event(output);
    if (has_launch && has_run)
        put_arrow_end(output, "\"ph\":\"f\",\"bp\":\"e\"", track_id, start);
}

static void put_loss(struct output *output, const char *what, uint64_t count, uint64_t now_ns) {
    begin_event(output, "\"ph\":\"i\",\"s\":\"p\",\"cat\":\"dropped\"", output->pid, now_ns);
    percycle_trace_put_quoted(output, what);
    percycle_trace_put(output, ",\"args\":{");
    put_if_known(output, "count", count);
    percycle_trace_put(output, "}");
    end_event(output);
}

/* Adds blanks after the closing bracket, and then moves it behind them. Between the two steps of that move the array
 * is open, which the format allows. */
static int move_ending(struct output *output, uint64_t to) {
    struct trace_file *file = &output->file;
    const char *blanks = ((struct chrome *)output->state)->blanks;
    uint64_t from = file->size - ENDING_BYTES;
    int error = 0;
    while (!error && file->size < to + ENDING_BYTES) {
        uint64_t missing = to + ENDING_BYTES - file->size, room = BLANK_BYTES - file->size % BLANK_BYTES;
        error = percycle_trace_file_put(file, file->size, blanks, missing < room ? missing : room);
    }
    error = error ? error : percycle_trace_file_put(file, from, blanks, ENDING_BYTES);
    return error ? error : percycle_trace_file_put(file, to, ENDING, ENDING_BYTES);
}

/* Events only ever replace blanks and provisional events, page for page, so a write may be cut anywhere. */
static int write_text(struct output *output) {
    struct trace_file *file = &output->file;
    uint64_t end = output->offset + output->length;
    int error = 0;
    if (!file->is_stream && file->size == 0) {
        percycle_trace_put(output, ENDING);
    } else if (!file->is_stream && end + ENDING_BYTES > file->size) {
        error = move_ending(output, end);
    } else if (!file->is_stream) {
        size_t rest = file->size - ENDING_BYTES - end;
        char *place = percycle_trace_output_extend(output, rest);
        if (place)
            memset(place, ' ', rest);
    }
    error = error ? error : output->error;
    return error ? error : percycle_trace_file_put(file, output->offset, output->text, output->length);
}

static void finish(struct output *output) {
    if (output->file.is_stream)
        output->error = percycle_trace_file_put(&output->file, 0, ENDING, ENDING_BYTES);
}

static void free_state(void *state) {
    percycle_queue_tracks_free(((struct chrome *)state)->queues);
}

const struct trace_format percycle_chrome_trace = {
    .state_bytes = sizeof(struct chrome),
    .shows_open_calls = true,
    .quote = quote,
    .begin = begin,
    .name_thread = name_thread,
    .call = put_call,
    .dispatch = put_dispatch,
    .loss = put_loss,
    .write = write_text,
    .finish = finish,
    .free_state = free_state,
};
