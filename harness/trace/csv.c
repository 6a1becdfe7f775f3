/* The trace as CSV: one header, and a row with the same fields for each call and dispatch. */
#include "base/text.h"
#include "harness/trace/output.h"
#include "results/formats/csv_record.h"

#include <math.h>
#include <stdlib.h>

static const char fixed_headings[] = "label,thread_id,thread,depth,queue,command,grid,group,queued_ns,submitted_ns,"
                                     "start_ns,end_ns,ns,cycles,bytes_read,ops,bytes_written,error,note,more_metrics";

enum { METRIC_COLUMNS = 256, NO_COLUMN = METRIC_COLUMNS + 1, MOST_ROWS_IN_PAGE = PAGE_BYTES / 32 };

struct csv {
    struct arena arena;
    const char *names[METRIC_COLUMNS], *headings[METRIC_COLUMNS];
    size_t column_count;
    bool cannot_widen, has_stale_names;

    /* Where the unwritten rows of this page can take more digits, and where the row in hand can, or 0. */
    size_t stretches[MOST_ROWS_IN_PAGE], stretch_count, own_stretch;
};

static char *quote(const char *text) {
    char *quoted = NULL;
    size_t size;
    struct record record = {.stream = open_memstream(&quoted, &size)};
    if (record.stream) {
        percycle_csv_text(&record, NULL, text);
        fclose(record.stream);
    }
    return quoted;
}

static void put_header(struct output *output) {
    const struct csv *csv = output->state;
    percycle_trace_put(output, fixed_headings);
    for (size_t i = 0; i < output->events->count + csv->column_count; i++) {
        percycle_trace_put(output, ",");
        percycle_trace_put_quoted(output, i < output->events->count ? output->events->events[i].name
                                                                    : csv->headings[i - output->events->count]);
    }
    percycle_trace_put(output, "\r\n");
}

static bool is_taken(const struct output *output, const char *heading) {
    const struct csv *csv = output->state;
    bool is_found = false;
    for (const char *at = fixed_headings; *at; at += strcspn(at, ","), at += *at == ',')
        is_found |= strcspn(at, ",") == strlen(heading) && strncmp(at, heading, strlen(heading)) == 0;
    for (size_t i = 0; i < output->events->count; i++)
        is_found |= strcmp(output->events->events[i].name, heading) == 0;
    for (size_t i = 0; i < csv->column_count; i++)
        is_found |= strcmp(csv->headings[i], heading) == 0;
    return is_found;
}

/* Returns the column's number from 1, or NO_COLUMN. A new column is not yet in the file. */
static size_t find_or_add_column(struct output *output, const char *name) {
    struct csv *csv = output->state;
    for (size_t i = 0; i < csv->column_count; i++)
        if (strcmp(csv->names[i], name) == 0)
            return 1 + i;
    char *copy = csv->cannot_widen || csv->column_count == METRIC_COLUMNS
                     ? NULL
                     : percycle_arena_alloc(&csv->arena, strlen(name) + 1);
    if (!copy)
        return NO_COLUMN;
    const char *heading = percycle_arena_text(&csv->arena, "%s", name);
    while (is_taken(output, heading) && !csv->arena.failed)
        heading = percycle_arena_text(&csv->arena, "metric:%s", heading);
    csv->names[csv->column_count] = memcpy(copy, name, strlen(name) + 1);
    csv->headings[csv->column_count] = heading;
    return ++csv->column_count;
}

static size_t column_of(struct output *output, const struct timed_call *call, size_t metric) {
    struct quoted *name = percycle_trace_quote_cached(output, call->track, call->metrics[metric].name);
    if (!name->column)
        name->column = find_or_add_column(output, call->metrics[metric].name);
    return name->column <= ((struct csv *)output->state)->column_count ? name->column : NO_COLUMN;
}

static void add_columns(struct output *output, const struct timed_call *call) {
    struct csv *csv = output->state;
    size_t before = csv->column_count;
    for (size_t i = 0; i < call->metric_count; i++)
        column_of(output, call, i);
    if (csv->column_count == before)
        return;
    percycle_trace_output_flush(output, output->length);
    put_header(output);
    if (!percycle_trace_rewrite_csv(output, csv->column_count - before)) {
        csv->cannot_widen = true;
        csv->column_count = before;
    }
}

/* CSV has no blanks to fill a page with, but zeros after a decimal point change nothing. They are shared out among the
 * page's rows, and the text from `start` moves on by as much. */
static void stretch_rows(struct output *output, size_t gap) {
    const struct csv *csv = output->state;
    size_t end = output->length;
    if (!percycle_trace_output_extend(output, gap))
        return;
    for (size_t i = csv->stretch_count; i-- > 0;) {
        size_t at = csv->stretches[i], share = gap / (i + 1);
        memmove(output->text + at + gap, output->text + at, end - at);
        gap -= share;
        memset(output->text + at + gap, '0', share);
        end = at;
    }
}

static void end_row(struct output *output, size_t start) {
    struct csv *csv = output->state;
    percycle_trace_put(output, "\r\n");
    size_t gap = csv->stretch_count ? percycle_trace_gap_before(output, start) : 0;
    if (gap)
        stretch_rows(output, gap);
    uint64_t first_page = (output->offset + start + gap) / PAGE_BYTES;
    bool ends_page = (output->offset + output->length) / PAGE_BYTES != first_page;
    if (gap || ends_page)
        csv->stretch_count = 0;
    if (csv->own_stretch && !ends_page && csv->stretch_count < MOST_ROWS_IN_PAGE)
        csv->stretches[csv->stretch_count++] = csv->own_stretch + gap;
    csv->own_stretch = 0;
}

static void put_text(struct output *output, const char *text) {
    percycle_trace_put(output, ",");
    if (text)
        percycle_trace_put_quoted(output, text);
}

static void put_time(struct output *output, uint64_t ns) {
    percycle_trace_put(output, ",");
    if (ns)
        percycle_trace_put_integer(output, ns);
}

static void put_thread(struct output *output, struct track *track) {
    put_time(output, track ? track->id : 0);
    percycle_trace_put(output, ",");
    if (!track)
        return;
    percycle_trace_put_cached(output, track, track->name);
    track->has_rows = true;
}

static void put_count(struct output *output, double count) {
    percycle_trace_put(output, ",");
    if (isfinite(count))
        percycle_trace_put_count(output, count);
}

static void put_amounts(struct output *output, double ns, double cycles, const uint64_t work[static WORK_FIELDS]) {
    percycle_trace_put(output, ",");
    if (isfinite(ns)) {
        uint64_t tenths = ns > 0 ? (uint64_t)llround(ns * 10) : 0;
        percycle_trace_put_integer(output, tenths / 10);
        percycle_trace_put_bytes(output, (char[]){'.', (char)('0' + tenths % 10)}, 2);
        ((struct csv *)output->state)->own_stretch = output->length;
    }
    put_count(output, cycles);
    for (int field = 0; field < WORK_FIELDS; field++) {
        percycle_trace_put(output, ",");
        if ((int64_t)work[field] >= 0)
            percycle_trace_put_integer(output, work[field]);
    }
}

/* Fills in `by_column`, and writes the metrics that have no column as "name=value; name=value". */
static void put_more_metrics(struct output *output, const struct timed_call *call, double *by_column) {
    struct arena arena = {0};
    const char *more = NULL;
    for (size_t i = 0; i < call->metric_count; i++) {
        const struct metric_record *metric = &call->metrics[i];
        size_t column = column_of(output, call, i);
        char number[PERCYCLE_NUMBER_SIZE];
        if (column != NO_COLUMN)
            by_column[column - 1] = metric->mean;
        else if (isfinite(metric->mean))
            more = percycle_arena_text(&arena, "%s%s%s=%s", more ? more : "", more ? "; " : "", metric->name,
                                       percycle_exact_number(number, metric->mean));
    }
    put_text(output, more);
    percycle_arena_free(&arena);
}

static void put_call(struct output *output, const struct timed_call *call) {
    const struct csv *csv = output->state;
    add_columns(output, call);
    size_t start = output->length, columns = csv->column_count;
    percycle_trace_put_cached(output, call->track, call->label);
    put_thread(output, call->track);
    put_count(output, call->record->depth);
    percycle_trace_put(output, ",,region,,,,");
    put_time(output, call->start_ns);
    put_time(output, call->end_ns);
    put_amounts(output, call->ns, call->record->cycles, call->record->work);
    put_text(output, NULL);
    put_text(output, call->note);
    double by_column[METRIC_COLUMNS];
    for (size_t i = 0; i < columns; i++)
        by_column[i] = NAN;
    put_more_metrics(output, call, by_column);
    for (size_t i = 0; i < output->events->count; i++)
        put_count(output, call->events ? call->events[i] : NAN);
    for (size_t i = 0; i < columns; i++) {
        percycle_trace_put(output, ",");
        if (isfinite(by_column[i]))
            percycle_trace_put_number(output, by_column[i]);
    }
    end_row(output, start);
}

/* Writes the empty fields from `more_metrics` on. */
static void end_without_figures(struct output *output, size_t start) {
    for (size_t i = 0; i < 1 + output->events->count + ((struct csv *)output->state)->column_count; i++)
        percycle_trace_put(output, ",");
    end_row(output, start);
}

static void put_dispatch(struct output *output, const struct dispatch_record *record, struct track *launcher) {
    const struct traced_dispatch *dispatch = &record->dispatch;
    const percycle_work *work = &dispatch->work;
    size_t start = output->length;
    percycle_trace_put_quoted(output, dispatch->label);
    put_thread(output, launcher);
    put_text(output, NULL);
    put_text(output, dispatch->queue);
    put_text(output, dispatch->command);
    percycle_trace_put(output, ",");
    percycle_trace_put_extent(output, dispatch->grid, dispatch->dimensions);
    percycle_trace_put(output, ",");
    percycle_trace_put_extent(output, dispatch->group, dispatch->dimensions);
    put_time(output, dispatch->queued_ns);
    put_time(output, dispatch->submitted_ns);
    put_time(output, dispatch->start_ns);
    put_time(output, dispatch->end_ns);
    put_amounts(output, dispatch->device_ns ? (double)dispatch->device_ns : NAN, dispatch->cycles,
                (uint64_t[]){work->bytes_read, work->ops, work->bytes_written});
    put_text(output, dispatch->error);
    put_text(output, NULL);
    end_without_figures(output, start);
}

static void put_loss(struct output *output, const char *what, uint64_t count, uint64_t now_ns) {
    (void)now_ns;
    ((struct csv *)output->state)->stretch_count = 0; /* this row may be provisional, so the others must stay put */
    size_t start = output->length;
    percycle_trace_put_quoted(output, what);
    percycle_trace_put(output, ",,,,,dropped,,,,,,,,,,,,,");
    percycle_trace_put_integer(output, count);
    end_without_figures(output, start);
}

static void name_thread(struct output *output, struct track *track) {
    percycle_trace_quote_cached(output, track, track->name)->source = NULL;
    track->has_stale_rows = track->has_rows;
    ((struct csv *)output->state)->has_stale_names |= track->has_rows;
}

static int write_text(struct output *output) {
    ((struct csv *)output->state)->stretch_count = 0;
    return percycle_trace_file_put(&output->file, output->offset, output->text, output->length);
}

static void finish(struct output *output) {
    if (!((struct csv *)output->state)->has_stale_names)
        return;
    put_header(output);
    percycle_trace_rewrite_csv(output, 0);
}

static void free_state(void *state) {
    percycle_arena_free(&((struct csv *)state)->arena);
}

const struct trace_format percycle_csv_trace = {
    .state_bytes = sizeof(struct csv),
    .quote = quote,
    .begin = put_header,
    .name_thread = name_thread,
    .call = put_call,
    .dispatch = put_dispatch,
    .loss = put_loss,
    .write = write_text,
    .finish = finish,
    .free_state = free_state,
};
