/* The result file. Rows are written one at a time, a line each, so that memory stays small and diffs stay readable. */
#include "base/json.h"
#include "results/formats/formats.h"
#include "results/formats/notes_json.h"
#include "results/model/derived.h"
#include "results/model/peaks.h"

#include <math.h>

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
