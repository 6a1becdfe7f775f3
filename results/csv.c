/* A result as CSV: one header, then the merged rows, every one with the same fields. */
#include "results/csv_record.h"
#include "results/derived.h"
#include "results/formats.h"

#include <math.h>
#include <string.h>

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
        percycle_csv_number(record, heading, figure ? figure->value : NAN);
    }
}

static const char *join_notes(struct arena *arena, const struct row *row) {
    const char *joined = percycle_join_notes(arena, &row->notes);
    for (size_t i = 0; i < row->events.count; i++)
        if (row->events.items[i].absent)
            joined = percycle_arena_text(arena, "%s%s%s was not counted: %s", joined, joined[0] ? "; " : "",
                                         row->events.items[i].name, row->events.items[i].absent);
    return joined;
}

static void put_record(struct record record, const struct result *result, const struct row *row,
                       const struct texts *events, const struct texts *metrics) {
    percycle_csv_text(&record, "id", row->id);
    percycle_csv_text(&record, "name", row->name);
    percycle_csv_text(&record, "kind", percycle_kind_names[row->kind]);
    percycle_csv_text(&record, "clock", percycle_clock_names[row->clock]);
    percycle_csv_total(&record, "calls", row->calls);
    for (int field = 0; field < WORK_FIELDS; field++)
        percycle_csv_total(&record, percycle_work_names[field], row->work[field]);
    percycle_csv_number(&record, "cycles_per_call", row->cycles_per_call);
    percycle_csv_number(&record, "ns_per_call", row->ns_per_call);
    for (int field = 0; field < WORK_FIELDS; field++)
        percycle_csv_number(&record, percycle_rate_names[field], percycle_rate(row, field));
    percycle_csv_number(&record, "spread", percycle_row_spread(row));
    percycle_csv_number(&record, "cycles", row->cycles);
    percycle_csv_number(&record, "self_cycles", percycle_self_cycles(row));
    percycle_csv_number(&record, "min_cycles", row->min_cycles);
    percycle_csv_number(&record, "max_cycles", row->max_cycles);
    percycle_csv_number(&record, "mean_cycles_per_call", row->mean_cycles_per_call);
    percycle_csv_number(&record, "quiet_share", percycle_quiet_share(row));
    percycle_csv_number(&record, "team_threads", row->team.threads);
    percycle_csv_number(&record, "team_wall_ns", row->team.wall_ns);
    percycle_csv_number(&record, "team_core_cycles", row->team.core_cycles);
    percycle_csv_number(&record, "ipc", percycle_ipc(row));
    percycle_csv_text(&record, "notes", join_notes(record.arena, row));
    percycle_csv_text(&record, "error", row->error);
    percycle_csv_text(&record, "skipped", row->skipped);
    percycle_csv_text(&record, "clock_reason", percycle_context_text(result, "clock_reason"));
    put_figures(&record, events, &row->events, "event", NULL);
    put_figures(&record, metrics, &row->metrics, "metric", events);
    percycle_csv_end(&record);
}

bool percycle_write_csv(FILE *stream, const struct result *result) {
    struct arena arena = {0};
    struct texts events = percycle_event_columns(&arena, &result->rows);
    struct texts metrics = percycle_metric_columns(&arena, &result->rows);
    put_record((struct record){stream, &arena, .is_header = true}, result, &(struct row){0}, &events, &metrics);
    FOR_EACH_ROW (row, &result->rows)
        put_record((struct record){stream, &arena, .is_header = false}, result, row, &events, &metrics);
    return percycle_arena_free(&arena);
}
