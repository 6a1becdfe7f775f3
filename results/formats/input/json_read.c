/* percycle's result file, into the model. Unknown keys are ignored, and null is absent. */
#include "base/json.h"
#include "results/formats/formats.h"
#include "results/formats/input/readers.h"
#include "results/formats/notes_json.h"

void percycle_read_own_row(void *state, const struct json_object *row, size_t index) {
    struct own_reading *reading = state;
    if (!reading->has_failed)
        reading->has_failed =
            !percycle_row_from_json(reading->result, &reading->result->rows, row, index, &reading->fault);
}

static bool read_thread(struct result *result, const struct json_object *thread, size_t index,
                        struct problem *problem) {
    const char *name = percycle_json_text(thread, "name");
    const struct json_object *rows = percycle_json_member(thread, "rows", json_type_array);
    if (!name || !rows)
        return PROBLEM(problem, "thread %zu needs a 'name' and 'rows'", index + 1);
    struct tree *tree = percycle_result_add_thread(result, name);
    return tree && percycle_rows_from_json(result, tree, rows, problem);
}

void percycle_read_own_thread(void *state, const struct json_object *thread, size_t index) {
    struct own_reading *reading = state;
    if (!reading->has_failed)
        reading->has_failed = !read_thread(reading->result, thread, index, &reading->fault);
}

static bool check_version(const struct json_object *file, struct problem *problem) {
    double version = percycle_json_number(file, "percycle");
    if (json_object_object_get(file, "percycle_comparison"))
        return PROBLEM(problem, "this is a comparison, not a result");
    if (version > PERCYCLE_RESULT_FORMAT)
        return PROBLEM(problem,
                       "the file is in format %.0f, which is newer than this percycle's format %d; upgrade percycle",
                       version, PERCYCLE_RESULT_FORMAT);
    if (percycle_json_text(file, "percycle"))
        return PROBLEM(problem, "'percycle' must be a number, not text; were the file's numbers put in quotes?");
    if (version != PERCYCLE_RESULT_FORMAT)
        return PROBLEM(
            problem,
            "this JSON is not a result: it has neither percycle's format number nor Google Benchmark's 'benchmarks'");
    return true;
}

static bool check_type(const struct json_object *file, const char *key, enum json_type type, struct problem *problem) {
    return !json_object_object_get(file, key) || percycle_json_member(file, key, type) ||
           PROBLEM(problem, "'%s' must be an %s", key, json_type_to_name(type));
}

bool percycle_read_own_rest(struct own_reading *reading, const struct json_object *file, struct problem *problem) {
    struct result *result = reading->result;
    if (!check_version(file, problem) || !check_type(file, "context", json_type_object, problem) ||
        !percycle_notes_from_json(&result->arena, file, NOTES_OF_RESULT, &result->notes, problem) ||
        !percycle_figures_from_json(result, file, "dropped", &result->dropped, problem) ||
        !check_type(file, "threads", json_type_array, problem))
        return false;
    if (!percycle_json_member(file, "rows", json_type_array))
        return PROBLEM(problem, "'rows' must be there, as an array");
    percycle_codec_decode(&percycle_context_codec, &result->arena, json_object_object_get(file, "context"),
                          &result->context);
    result->partial = percycle_json_flag(file, "partial");
    return !reading->has_failed || PROBLEM(problem, "%s", reading->fault.text);
}
