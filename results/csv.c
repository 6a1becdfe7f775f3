/* RFC 4180: one header, then the merged rows, every one with the same fields. */
#include "results/derived.h"
#include "results/formats.h"
#include "results/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* One function lays out the header and the rows, so that they cannot disagree. */
struct record {
    FILE *stream;
    struct arena *arena;
    bool is_header, has_begun;
};

static void put_text(struct record *record, const char *heading, const char *text) {
    if (record->has_begun)
        fputc(',', record->stream);
    record->has_begun = true;
    text = record->is_header ? heading : text ? text : "";
    /* A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text. */
    char first = text[strspn(text, " ")];
    bool looks_like_formula = first && strchr("=+-@\t\r\n", first);
    bool needs_quotes = looks_like_formula || strpbrk(text, ",;\t\"\r\n");
    fputs(looks_like_formula ? "\"'" : needs_quotes ? "\"" : "", record->stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', record->stream);
        fputc(*text, record->stream);
    }
    fputs(needs_quotes ? "\"" : "", record->stream);
}

static void put_number(struct record *record, const char *heading, double number) {
    char text[PERCYCLE_NUMBER_SIZE];
    put_text(record, heading, NULL);
    if (!record->is_header && isfinite(number))
        fputs(percycle_exact_number(text, number), record->stream);
}

static void put_total(struct record *record, const char *heading, struct total total) {
    put_text(record, heading, NULL);
    if (!record->is_header && total.known)
        fprintf(record->stream, "%" PRIu64, total.value);
}

static const char *const fixed_headings =
    " id name kind clock calls bytes_read ops bytes_written cycles_per_call ns_per_call reads_per_cycle ops_per_cycle"
    " writes_per_cycle spread cycles self_cycles min_cycles max_cycles mean_cycles_per_call quiet_share team_threads"
    " team_wall_ns team_core_cycles ipc notes error skipped clock_reason ";

/* A column keeps its own name unless another has it already. */
static void put_figures(struct record *record, const struct texts *names, const struct figures *figures,
                        const char *family, const struct texts *taken) {
    for (size_t i = 0; i < names->count; i++) {
        const char *heading = names->items[i];
        if (record->is_header) {
            bool clashes = strstr(fixed_headings, percycle_arena_text(record->arena, " %s ", heading));
            for (size_t j = 0; taken && j < taken->count; j++)
                clashes |= strcmp(taken->items[j], heading) == 0;
            heading = clashes ? percycle_arena_text(record->arena, "%s:%s", family, heading) : heading;
        }
        const struct figure *figure = percycle_figure_find(figures, names->items[i]);
        put_number(record, heading, figure ? figure->value : NAN);
    }
}

static const char *join_notes(struct arena *arena, const struct row *row) {
    const char *joined = "";
    for (size_t i = 0; i < row->notes.count; i++)
        joined = percycle_arena_text(arena, "%s%s%s", joined, i ? "; " : "", row->notes.items[i]);
    for (size_t i = 0; i < row->events.count; i++)
        if (row->events.items[i].absent)
            joined = percycle_arena_text(arena, "%s%s%s was not counted: %s", joined, joined[0] ? "; " : "",
                                         row->events.items[i].name, row->events.items[i].absent);
    return joined;
}

static void put_record(struct record record, const struct result *result, const struct row *row,
                       const struct texts *events, const struct texts *metrics) {
    put_text(&record, "id", row->id);
    put_text(&record, "name", row->name);
    put_text(&record, "kind", percycle_kind_names[row->kind]);
    put_text(&record, "clock", percycle_clock_names[row->clock]);
    put_total(&record, "calls", row->calls);
    for (int field = 0; field < WORK_FIELDS; field++)
        put_total(&record, percycle_work_names[field], row->work[field]);
    put_number(&record, "cycles_per_call", row->cycles_per_call);
    put_number(&record, "ns_per_call", row->ns_per_call);
    for (int field = 0; field < WORK_FIELDS; field++)
        put_number(&record, percycle_rate_names[field], percycle_rate(row, field));
    put_number(&record, "spread", percycle_row_spread(row));
    put_number(&record, "cycles", row->cycles);
    put_number(&record, "self_cycles", percycle_self_cycles(row));
    put_number(&record, "min_cycles", row->min_cycles);
    put_number(&record, "max_cycles", row->max_cycles);
    put_number(&record, "mean_cycles_per_call", row->mean_cycles_per_call);
    put_number(&record, "quiet_share", percycle_quiet_share(row));
    put_number(&record, "team_threads", row->team.threads);
    put_number(&record, "team_wall_ns", row->team.wall_ns);
    put_number(&record, "team_core_cycles", row->team.core_cycles);
    put_number(&record, "ipc", percycle_ipc(row));
    put_text(&record, "notes", join_notes(record.arena, row));
    put_text(&record, "error", row->error);
    put_text(&record, "skipped", row->skipped);
    put_text(&record, "clock_reason", percycle_context_text(result, "clock_reason"));
    put_figures(&record, events, &row->events, "event", NULL);
    put_figures(&record, metrics, &row->metrics, "metric", events);
    fputs("\r\n", record.stream);
}

bool percycle_write_csv(FILE *stream, const struct result *result) {
    struct arena arena = {0};
    struct texts events = percycle_event_columns(&arena, &result->rows);
    struct texts metrics = percycle_metric_columns(&arena, &result->rows);
    put_record((struct record){stream, &arena, .is_header = true}, result, &(struct row){0}, &events, &metrics);
    FOR_EACH_ROW (row, &result->rows)
        put_record((struct record){stream, &arena, .is_header = false}, result, row, &events, &metrics);
    bool whole = !arena.failed;
    percycle_arena_free(&arena);
    return whole;
}
