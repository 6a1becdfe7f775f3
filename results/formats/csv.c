/* A result as CSV: one header, then the merged rows, every one with the same fields. */
#include "results/formats/csv_record.h"
#include "results/formats/formats.h"
#include "results/model/derived.h"
#include "results/model/ranks.h"

#include <math.h>
#include <string.h>

/* The columns that not every file has. */
struct columns {
    bool has_gpu, has_roofline, has_ranks;
    struct texts events, metrics;
};

/* A column keeps its own name unless another has it already. */
static void put_figures(struct record *record, const struct texts *names, const struct figures *figures,
                        const char *family) {
    for (size_t i = 0; i < names->count; i++) {
        const char *heading = names->items[i];
        for (size_t j = 0; j < record->headings.count; j++)
            if (strcmp(record->headings.items[j], heading) == 0)
                heading = percycle_arena_text(record->arena, "%s:%s", family, heading);
        const struct figure *figure = percycle_figure_find(figures, names->items[i]);
        percycle_csv_number(record, heading, figure ? figure->value : NAN);
    }
}

static void put_gpu_figures(struct record *record, const struct row *row) {
    bool is_gpu = row->kind == ROW_GPU;
    percycle_csv_text(record, "device", row->device);
    percycle_csv_number(record, "queue_ns_per_call", row->queue_ns_per_call);
    percycle_csv_number(record, "gb_per_s", is_gpu ? percycle_row_bytes_per_ns(row) : NAN);
    percycle_csv_number(record, "gop_per_s", is_gpu ? percycle_row_ops_per_ns(row) : NAN);
}

static void put_roofline(struct record *record, const struct roofline *roofline) {
    percycle_csv_number(record, "intensity", roofline->intensity);
    percycle_csv_text(record, "bound", roofline->bound);
    percycle_csv_number(record, "share", roofline->share);
    percycle_csv_number(record, "bound_guessed", roofline->bound ? (double)roofline->is_guess : NAN);
    percycle_csv_number(record, "above_ceiling", roofline->bound ? (double)roofline->is_above : NAN);
}

static void put_ranks(struct record *record, const struct row *row) {
    struct rank_summary summary = percycle_ranks_summarise(row);
    percycle_csv_total(record, "ranks", (struct total){row->ranks.count > 0, row->ranks.count});
    for (int figure = 0; figure < RANK_FIGURES; figure++) {
        for (int statistic = 0; statistic < STATISTICS; statistic++) {
            const char *heading = !record->is_header ? NULL
                                                     : percycle_arena_text(record->arena, "ranks_%s_%s",
                                                                           percycle_statistic_names[statistic],
                                                                           percycle_rank_figure_names[figure]);
            percycle_csv_number(record, heading, summary.figures[statistic][figure]);
        }
    }
    percycle_csv_number(record, "slowest_rank", summary.slowest);
}

static const char *join_notes(struct arena *arena, const struct row *row) {
    const char *joined = percycle_notes_join(arena, &row->notes);
    for (size_t i = 0; i < row->events.count; i++)
        if (row->events.items[i].absent)
            joined = percycle_arena_text(arena, "%s%s%s was not counted: %s", joined, joined[0] ? "; " : "",
                                         row->events.items[i].name, row->events.items[i].absent);
    return joined;
}

static void put_record(struct record record, const struct result *result, const struct row *row,
                       const struct columns *columns) {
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
        percycle_csv_number(&record, percycle_rate_names[field], percycle_row_rate(row, field));
    percycle_csv_number(&record, "spread", percycle_row_spread(row));
    percycle_csv_number(&record, "cycles", row->cycles);
    percycle_csv_number(&record, "self_cycles", percycle_row_self_cycles(row));
    percycle_csv_number(&record, "min_cycles", row->min_cycles);
    percycle_csv_number(&record, "max_cycles", row->max_cycles);
    percycle_csv_number(&record, "mean_cycles_per_call", row->mean_cycles_per_call);
    percycle_csv_number(&record, "quiet_share", percycle_row_quiet_share(row));
    percycle_csv_number(&record, "team_threads", row->team.threads);
    percycle_csv_number(&record, "team_wall_ns", row->team.wall_ns);
    percycle_csv_number(&record, "team_core_cycles", row->team.core_cycles);
    percycle_csv_number(&record, "ipc", percycle_row_ipc(row));
    percycle_csv_text(&record, "notes", join_notes(record.arena, row));
    percycle_csv_text(&record, "error", row->error);
    percycle_csv_text(&record, "skipped", row->skipped);
    percycle_csv_text(&record, "clock_reason", row->kind == ROW_GPU ? NULL : result->context.clock_reason);
    if (columns->has_gpu)
        put_gpu_figures(&record, row);
    if (columns->has_roofline)
        put_roofline(&record, &row->roofline);
    if (columns->has_ranks)
        put_ranks(&record, row);
    put_figures(&record, &columns->events, &row->events, "event");
    put_figures(&record, &columns->metrics, &row->metrics, "metric");
    percycle_csv_end(&record);
}

bool percycle_write_csv(FILE *stream, const struct result *result) {
    struct arena arena = {0};
    struct columns columns = {.has_ranks = percycle_ranks_are_present(&result->rows),
                              .events = percycle_event_columns(&arena, &result->rows),
                              .metrics = percycle_metric_columns(&arena, &result->rows)};
    FOR_EACH_ROW (row, &result->rows) {
        columns.has_gpu |= row->kind == ROW_GPU;
        columns.has_roofline |= percycle_row_has_roofline(row);
    }
    put_record((struct record){stream, &arena, .is_header = true}, result, &(struct row){0}, &columns);
    FOR_EACH_ROW (row, &result->rows)
        put_record((struct record){stream, &arena, .is_header = false}, result, row, &columns);
    return percycle_arena_free(&arena);
}
