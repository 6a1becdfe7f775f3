/* The result file. Rows are written one at a time, a line each, so that memory stays small and diffs stay readable. */
#include "base/json.h"
#include "results/formats/formats.h"
#include "results/formats/notes_json.h"
#include "results/model/derived.h"
#include "results/model/peaks.h"
#include "results/model/ranks.h"

#include <math.h>
#include <stdlib.h>

static void append_path(struct json_object *path, const struct row *row) {
    if (row->depth > 1)
        append_path(path, row->parent);
    percycle_json_append(path, json_object_new_string(row->name));
}

static void set_total(struct json_object *object, const char *key, struct total total) {
    percycle_json_set(object, key, total.known ? json_object_new_uint64(total.value) : NULL);
}

static void set_samples(struct json_object *object, const char *key, const struct numbers *samples) {
    struct json_object *array = samples->count ? percycle_json_set(object, key, json_object_new_array()) : NULL;
    for (size_t i = 0; i < samples->count; i++)
        percycle_json_append(array, percycle_json_new_number(samples->items[i]));
}

static struct json_object *member_object(struct json_object *object, const char *key) {
    struct json_object *member = percycle_json_member(object, key, json_type_object);
    return member ? member : percycle_json_set(object, key, json_object_new_object());
}

static void set_figures(struct json_object *object, const char *key, const struct figures *figures) {
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        if (figure->absent)
            percycle_json_set_text(member_object(object, "absent_events"), figure->name, figure->absent);
        else
            percycle_json_set_number(member_object(object, key), figure->name, figure->value);
    }
}

/* Where only some of the merged runs had a figure. Without this, a further merge would weigh it by all their calls. */
static void set_weights(struct json_object *object, const char *key, const struct row *row,
                        const struct figures *figures) {
    for (size_t i = 0; row->weighs_by_calls && row->calls.known && i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        if (!figure->absent && figure->weight < (double)row->calls.value)
            percycle_json_set_number(member_object(member_object(object, "calls_counted"), key), figure->name,
                                     figure->weight);
    }
}

static void set_params(struct json_object *object, const struct row *row) {
    struct json_object *params = member_object(object, "params");
    for (size_t i = 0; i < row->params.count; i++) {
        const struct param *param = &row->params.items[i];
        percycle_json_set(params, param->name,
                          param->is_number ? json_object_new_double_s(strtod(param->text, NULL), param->text)
                                           : json_object_new_string(param->text));
    }
}

static void set_team(struct json_object *object, const struct row *row) {
    static const char *const rate_names[WORK_FIELDS] = {"reads_per_ns", "ops_per_ns", "writes_per_ns"};
    struct json_object *team = member_object(object, "team");
    percycle_json_set_number(team, "threads", row->team.threads);
    percycle_json_set_number(team, "calls_per_step", row->team.calls_per_step);
    percycle_json_set_number(team, "wall_ns", row->team.wall_ns);
    percycle_json_set_number(team, "core_cycles", row->team.core_cycles);
    for (int field = 0; field < WORK_FIELDS; field++)
        percycle_json_set_number(team, rate_names[field], percycle_row_team_rate(row, field));
}

static void set_gpu_figures(struct json_object *object, const struct row *row) {
    percycle_json_set_text(object, "device", row->device);
    percycle_json_set_flag(object, "tracked", row->is_tracked);
    percycle_json_set_number(object, "queue_ns_per_call", row->queue_ns_per_call);
    percycle_json_set_number(object, "gb_per_s", percycle_row_bytes_per_ns(row));
    percycle_json_set_number(object, "gop_per_s", percycle_row_ops_per_ns(row));
}

static void set_ranks(struct json_object *object, const struct row *row) {
    struct json_object *ranks = member_object(object, "ranks");
    struct rank_summary summary = percycle_ranks_summarise(row);
    percycle_json_set_number(ranks, "count", (double)row->ranks.count);
    for (int statistic = 0; statistic < STATISTICS; statistic++)
        for (int figure = 0; figure < RANK_FIGURES; figure++)
            percycle_json_set_number(member_object(ranks, percycle_statistic_names[statistic]),
                                     percycle_rank_figure_names[figure], summary.figures[statistic][figure]);
    percycle_json_set_number(ranks, "slowest", summary.slowest);
    struct json_object *entries = percycle_json_set(ranks, "each", json_object_new_array());
    for (size_t i = 0; i < row->ranks.count; i++) {
        const struct rank_entry *entry = &row->ranks.items[i];
        struct json_object *each = percycle_json_append(entries, json_object_new_object());
        percycle_json_set_number(each, "rank", entry->rank);
        percycle_json_set_number(each, "runs", entry->runs);
        percycle_json_set_number(each, "calls", entry->calls);
        percycle_json_set_number(each, "cycles_per_call", entry->cycles_per_call);
        percycle_json_set_number(each, "ns_per_call", entry->ns_per_call);
    }
}

static void set_roofline(struct json_object *object, const struct row *row) {
    const struct roofline *roofline = &row->roofline;
    struct json_object *member = member_object(object, "roofline");
    percycle_json_set_number(member, "intensity", roofline->intensity);
    if (!roofline->bound)
        return;
    percycle_json_set_text(member, "bound", roofline->bound);
    percycle_json_set_number(member, "share", roofline->share);
    percycle_json_set_number(member, "ceiling", roofline->ceiling);
    percycle_json_set_number(member, "threads", percycle_row_threads_running(row));
    percycle_json_set_flag(member, "guessed", roofline->is_guess);
    percycle_json_set_flag(member, "above_ceiling", roofline->is_above);
}

struct json_object *percycle_row_to_json(const struct row *row) {
    struct json_object *object = json_object_new_object();
    percycle_json_set_text(object, "id", row->id);
    percycle_json_set_text(object, "name", row->name);
    append_path(percycle_json_set(object, "path", json_object_new_array()), row);
    set_params(object, row);
    percycle_json_set_text(object, "kind", percycle_kind_names[row->kind]);
    percycle_json_set_text(object, "clock", percycle_clock_names[row->clock]);
    set_total(object, "calls", row->calls);
    for (int field = 0; field < WORK_FIELDS; field++)
        set_total(object, percycle_work_names[field], row->work[field]);
    percycle_json_set_number(object, "cycles_per_call", row->cycles_per_call);
    percycle_json_set_number(object, "ns_per_call", row->ns_per_call);
    for (int field = 0; field < WORK_FIELDS; field++)
        percycle_json_set_number(object, percycle_rate_names[field], percycle_row_rate(row, field));
    if (row->kind == ROW_GPU)
        set_gpu_figures(object, row);
    percycle_json_set_number(object, "cycles", row->cycles);
    percycle_json_set_number(object, "self_cycles", percycle_row_self_cycles(row));
    percycle_json_set_number(object, "min_cycles", row->min_cycles);
    percycle_json_set_number(object, "max_cycles", row->max_cycles);
    percycle_json_set_number(object, "mean_cycles_per_call", row->mean_cycles_per_call);
    percycle_json_set_number(object, "spread", percycle_row_spread(row));
    percycle_json_set_number(object, "quiet_share", percycle_row_quiet_share(row));
    percycle_json_set_number(object, "jitter", row->jitter);
    percycle_json_set_number(object, "memory_bytes", row->memory_bytes);
    if (!isnan(row->memory_bytes))
        percycle_json_set_number(object, "working_set_bytes", percycle_row_working_set(row));
    if (row->ns_summary.count > 0) {
        percycle_json_set_number(object, "repetitions", row->ns_summary.count);
        percycle_json_set_number(object, "ns_deviation", row->ns_summary.deviation);
    }
    percycle_json_set_number(object, "ipc", percycle_row_ipc(row));
    if (!isnan(row->team.threads))
        set_team(object, row);
    if (percycle_row_has_roofline(row))
        set_roofline(object, row);
    if (row->ranks.count > 0)
        set_ranks(object, row);
    if (row->cycle_samples.count || row->ns_samples.count) {
        set_samples(member_object(object, "samples"), "cycles", &row->cycle_samples);
        set_samples(member_object(object, "samples"), "ns", &row->ns_samples);
        set_samples(member_object(object, "samples"), "quiet", &row->quiet_samples);
    }
    set_figures(object, "events", &row->events);
    set_figures(object, "metrics", &row->metrics);
    set_weights(object, "events", row, &row->events);
    set_weights(object, "metrics", row, &row->metrics);
    percycle_notes_to_json(object, &row->notes);
    percycle_json_set_text(object, "error", row->error);
    percycle_json_set_text(object, "skipped", row->skipped);
    return object;
}

static struct json_object *roofs_of_team(const struct result *result, double threads) {
    struct json_object *roofs = json_object_new_object();
    struct json_object *flat = percycle_json_set(roofs, "ops_per_cycle", json_object_new_object());
    const struct named_numbers *types = &result->context.peaks->one.ops_per_cycle;
    for (size_t i = 0; i < types->count; i++)
        percycle_json_set_number(flat, types->items[i].name,
                                 percycle_peaks_ceilings(result, threads, types->items[i].name).ops / threads);
    struct json_object *sloped = percycle_json_set(roofs, "bytes_per_cycle", json_object_new_object());
    struct ceilings ceilings = percycle_peaks_ceilings(result, threads, "float");
    for (const struct level_ceiling *level = ceilings.levels; level < ceilings.levels + ceilings.level_count; level++)
        percycle_json_set_number(sloped, level->name,
                                 (isnan(level->both) ? level->read + level->write : level->both) / threads);
    return roofs;
}

/* Returns, for each team size among the rows, the ceilings of one of its threads. */
static struct json_object *roofs_to_json(const struct result *result) {
    struct json_object *teams = json_object_new_object();
    FOR_EACH_ROW (row, &result->rows) {
        char key[32];
        snprintf(key, sizeof key, "%.0f", percycle_row_threads_running(row));
        if (!json_object_object_get(teams, key))
            percycle_json_set(teams, key, roofs_of_team(result, percycle_row_threads_running(row)));
    }
    return teams;
}

static bool put_rows(FILE *stream, const struct tree *tree) {
    bool whole = true;
    fputs("\"rows\": [", stream);
    FOR_EACH_ROW (row, tree)
        whole &= percycle_json_put(stream, row == tree->root.first_child ? "\n  " : ",\n  ", percycle_row_to_json(row));
    fputs("]", stream);
    return whole;
}

bool percycle_write_json(FILE *stream, const struct result *result) {
    fprintf(stream, "{\"percycle\": %d,\n", PERCYCLE_RESULT_FORMAT);
    bool whole =
        percycle_json_put(stream, " \"context\": ", percycle_codec_encode(&percycle_context_codec, &result->context));
    if (result->context.peaks)
        whole &= percycle_json_put(stream, ",\n \"roofs\": ", roofs_to_json(result));
    if (result->partial)
        fputs(",\n \"partial\": true", stream);
    if (result->notes.count)
        whole &= percycle_notes_put(stream, &result->notes);
    if (result->dropped.count) {
        struct json_object *dropped = json_object_new_object();
        for (size_t i = 0; i < result->dropped.count; i++)
            percycle_json_set_number(dropped, result->dropped.items[i].name, result->dropped.items[i].value);
        whole &= percycle_json_put(stream, ",\n \"dropped\": ", dropped);
    }
    fputs(",\n ", stream);
    whole &= put_rows(stream, &result->rows);
    fputs(",\n \"threads\": [", stream);
    for (size_t i = 0; i < result->threads.count; i++) {
        whole &= percycle_json_put(
            stream, i ? ",\n {\"name\": " : "\n {\"name\": ", json_object_new_string(result->threads.items[i]->name));
        fputs(", ", stream);
        whole &= put_rows(stream, result->threads.items[i]);
        fputs("}", stream);
    }
    fputs("]}\n", stream);
    return whole;
}
