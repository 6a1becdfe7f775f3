/* percycle's result file, into the model. Unknown keys are ignored, null is absent, and derived figures are not read.
 */
#include "base/json.h"
#include "results/formats/input/input.h"
#include "results/formats/input/readers.h"
#include "results/formats/notes_json.h"
#include "results/model/derived.h"
#include "results/model/samples.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_PATH = 256 };

/* Keeps the first fault, so that fields can be read one after another. */
struct reader {
    struct result *result;
    struct problem *problem;
    bool failed;
};

static void refuse(struct reader *reader, const char *key, const char *expected) {
    if (!reader->failed)
        percycle_describe_problem(reader->problem, "'%s' must be %s", key, expected);
    reader->failed = true;
}

static struct json_object *read_member(struct reader *reader, const struct json_object *object, const char *key,
                                       enum json_type type) {
    struct json_object *member = percycle_json_member(object, key, type);
    if (!member && json_object_object_get(object, key))
        refuse(reader, key, type == json_type_array ? "an array" : type == json_type_object ? "an object" : "text");
    return member;
}

static const char *keep_text(struct reader *reader, const char *text) {
    return text ? percycle_arena_text(&reader->result->arena, "%s", text) : NULL;
}

static const char *read_text(struct reader *reader, const struct json_object *object, const char *key) {
    return keep_text(reader, json_object_get_string(read_member(reader, object, key, json_type_string)));
}

static double read_amount(struct reader *reader, const struct json_object *object, const char *key) {
    double number = percycle_json_number(object, key);
    if (!(number >= 0) && json_object_object_get(object, key))
        refuse(reader, key, "a finite number, not below 0");
    return number;
}

static struct total read_total(struct reader *reader, const struct json_object *object, const char *key) {
    double number = read_amount(reader, object, key);
    const struct json_object *whole = percycle_json_member(object, key, json_type_int);
    if (whole)
        return (struct total){true, json_object_get_uint64(whole)};
    /* Tools that keep numbers as doubles write large totals with an exponent. */
    bool fits = number >= 0 && number < 0x1p64 && number == floor(number);
    if (!fits && !isnan(number))
        refuse(reader, key, "a whole number below 2^64");
    return (struct total){fits, fits ? (uint64_t)number : 0};
}

static int read_choice(struct reader *reader, const struct json_object *object, const char *key,
                       const char *const *names, int count, int otherwise) {
    const char *text = json_object_get_string(read_member(reader, object, key, json_type_string));
    for (int i = 0; text && i < count; i++)
        if (strcmp(text, names[i]) == 0)
            return i;
    if (text) {
        struct arena *arena = &reader->result->arena;
        const char *choices = percycle_arena_text(arena, "one of %s", names[0]);
        for (int i = 1; i < count; i++)
            choices = percycle_arena_text(arena, "%s, %s", choices, names[i]);
        refuse(reader, key, percycle_arena_text(arena, "%s, not '%s'", choices, text));
    }
    return otherwise;
}

static void read_samples(struct reader *reader, const struct json_object *object, const char *key,
                         struct numbers *samples) {
    const struct json_object *array = read_member(reader, object, key, json_type_array);
    for (size_t i = 0; i < percycle_json_length(array); i++) {
        double sample = percycle_json_as_number(json_object_array_get_idx(array, i));
        if (!(sample >= 0))
            refuse(reader, "samples", "finite numbers, not below 0");
        ARENA_APPEND(&reader->result->arena, *samples, sample);
    }
}

static void read_notes(struct reader *reader, const struct json_object *object, enum note_owner owner,
                       struct notes *notes) {
    if (!reader->failed)
        reader->failed = !percycle_notes_from_json(&reader->result->arena, object, owner, notes, reader->problem);
}

static void read_figures(struct reader *reader, const struct json_object *object, const char *key, double weight,
                         struct figures *figures) {
    struct json_object *members = read_member(reader, object, key, json_type_object);
    if (!members)
        return;
    bool holds_reasons = strcmp(key, "absent_events") == 0;
    json_object_object_foreach(members, name, value) {
        struct figure figure = {keep_text(reader, name), percycle_json_as_number(value), weight, NULL};
        if (holds_reasons)
            figure.absent = read_text(reader, members, name);
        else if (value && isnan(figure.value))
            refuse(reader, name, "a finite number");
        if (value)
            ARENA_APPEND(&reader->result->arena, *figures, figure);
    }
}

static void read_weights(struct reader *reader, const struct json_object *object, const char *key,
                         struct figures *figures) {
    const struct json_object *weights =
        read_member(reader, read_member(reader, object, "calls_counted", json_type_object), key, json_type_object);
    for (size_t i = 0; weights && i < figures->count; i++)
        figures->items[i].weight = fmin(figures->items[i].weight, read_amount(reader, weights, figures->items[i].name));
}

static void read_params(struct reader *reader, const struct json_object *object, struct row *row) {
    struct json_object *params = read_member(reader, object, "params", json_type_object);
    if (!params)
        return;
    json_object_object_foreach(params, name, value) {
        if (value)
            ARENA_APPEND(&reader->result->arena, row->params,
                         (struct param){keep_text(reader, name), keep_text(reader, json_object_get_string(value)),
                                        !isnan(percycle_json_as_number(value))});
    }
}

/* The summary beside the entries follows from them. */
static void read_ranks(struct reader *reader, const struct json_object *object, struct row *row) {
    const struct json_object *ranks = read_member(reader, object, "ranks", json_type_object);
    const struct json_object *entries = read_member(reader, ranks, "each", json_type_array);
    for (size_t i = 0; i < percycle_json_length(entries); i++) {
        const struct json_object *each = json_object_array_get_idx(entries, i);
        struct rank_entry entry = {read_amount(reader, each, "rank"), read_amount(reader, each, "runs"),
                                   read_amount(reader, each, "calls"), read_amount(reader, each, "cycles_per_call"),
                                   read_amount(reader, each, "ns_per_call")};
        if (isnan(entry.rank) || !(entry.runs >= 1))
            refuse(reader, "each", "a list of objects with a 'rank' and its 'runs'");
        ARENA_APPEND(&reader->result->arena, row->ranks, entry);
    }
}

static void read_fields(struct reader *reader, const struct json_object *object, struct row *row) {
    row->kind =
        read_choice(reader, object, "kind", percycle_kind_names, ROW_KINDS, row->depth > 1 ? ROW_REGION : ROW_BENCH);
    row->clock = read_choice(reader, object, "clock", percycle_clock_names, ROW_CLOCKS, ROW_CLOCK_NONE);
    read_params(reader, object, row);
    row->calls = read_total(reader, object, "calls");
    for (int field = 0; field < WORK_FIELDS; field++)
        row->work[field] = read_total(reader, object, percycle_work_names[field]);
    row->cycles_per_call = read_amount(reader, object, "cycles_per_call");
    row->ns_per_call = read_amount(reader, object, "ns_per_call");
    row->cycles = read_amount(reader, object, "cycles");
    row->min_cycles = read_amount(reader, object, "min_cycles");
    row->max_cycles = read_amount(reader, object, "max_cycles");
    row->mean_cycles_per_call = read_amount(reader, object, "mean_cycles_per_call");
    row->device = read_text(reader, object, "device");
    row->queue_ns_per_call = read_amount(reader, object, "queue_ns_per_call");
    row->is_tracked = row->kind == ROW_GPU && percycle_json_flag(object, "tracked");
    row->jitter = read_amount(reader, object, "jitter");
    row->memory_bytes = read_amount(reader, object, "memory_bytes");
    row->ns_summary.deviation = read_amount(reader, object, "ns_deviation");
    row->ns_summary.count = isnan(row->ns_summary.deviation) ? 0 : fmax(read_amount(reader, object, "repetitions"), 0);

    const struct json_object *team = read_member(reader, object, "team", json_type_object);
    row->team = (struct team){read_amount(reader, team, "threads"), read_amount(reader, team, "calls_per_step"),
                              read_amount(reader, team, "wall_ns"), read_amount(reader, team, "core_cycles")};
    const struct json_object *samples = read_member(reader, object, "samples", json_type_object);
    read_samples(reader, samples, "cycles", &row->cycle_samples);
    read_samples(reader, samples, "ns", &row->ns_samples);
    read_samples(reader, samples, "quiet", &row->quiet_samples);
    if (isnan(row->cycles_per_call) && isnan(row->ns_per_call)) {
        row->cycles_per_call = percycle_median(row->cycle_samples.items, row->cycle_samples.count);
        row->ns_per_call = percycle_median(row->ns_samples.items, row->ns_samples.count);
    }

    double weight = row->calls.known ? (double)row->calls.value : 1;
    read_figures(reader, object, "events", weight, &row->events);
    read_figures(reader, object, "absent_events", 0, &row->events);
    read_figures(reader, object, "metrics", weight, &row->metrics);
    read_weights(reader, object, "events", &row->events);
    read_weights(reader, object, "metrics", &row->metrics);
    row->weighs_by_calls = true;
    read_ranks(reader, object, row);
    read_notes(reader, object, percycle_row_holds_means(row) ? NOTES_OF_REGION : NOTES_OF_CASE, &row->notes);
    row->error = read_text(reader, object, "error");
    row->skipped = read_text(reader, object, "skipped");
}

/* A child's place is given by its path. A top-level row's is its ID, with the escapes of make_id() undone by its name.
 */
static struct row *place_row(struct reader *reader, struct tree *tree, const struct json_object *object) {
    const char *id = percycle_json_text(object, "id"), *name = percycle_json_text(object, "name");
    const struct json_object *path = read_member(reader, object, "path", json_type_array);
    size_t depth = percycle_json_length(path);
    if (!id) {
        refuse(reader, "id", "there, as text");
        return NULL;
    }
    if (depth < 2)
        return percycle_row_at(reader->result, tree, NULL, name && strchr(name, '>') && strstr(id, "\\>") ? name : id);
    struct row *row = NULL;
    for (size_t i = 0; i < depth && (row || i == 0); i++) {
        struct json_object *label = json_object_array_get_idx(path, i);
        if (!json_object_is_type(label, json_type_string) || depth > DEEPEST_PATH) {
            refuse(reader, "path", "at most 256 texts");
            return NULL;
        }
        row = percycle_row_at(reader->result, tree, row, json_object_get_string(label));
    }
    return row;
}

static bool read_row(struct result *result, struct tree *tree, const struct json_object *object, size_t index,
                     struct problem *problem) {
    struct reader reader = {result, problem, false};
    if (!json_object_is_type(object, json_type_object))
        return PROBLEM(problem, "row %zu is not an object", index + 1);
    struct row *row = place_row(&reader, tree, object);
    if (!row)
        return PROBLEM(problem, "row %zu: %s", index + 1, reader.failed ? problem->text : "out of memory");
    if (percycle_row_has_figures(row) || row->error || row->skipped)
        return PROBLEM(problem, "the ID '%s' stands twice", row->id);
    read_fields(&reader, object, row);
    return !reader.failed || PROBLEM(problem, "row '%s': %s", row->id, problem->text);
}

bool percycle_rows_from_json(struct result *result, struct tree *tree, const struct json_object *rows,
                             struct problem *problem) {
    for (size_t i = 0; i < percycle_json_length(rows); i++)
        if (!read_row(result, tree, json_object_array_get_idx(rows, i), i, problem))
            return false;
    return true;
}

void percycle_read_own_row(void *state, const struct json_object *row, size_t index) {
    struct own_reading *reading = state;
    if (!reading->has_failed)
        reading->has_failed = !read_row(reading->result, &reading->result->rows, row, index, &reading->fault);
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

bool percycle_read_own_rest(struct own_reading *reading, const struct json_object *file, struct problem *problem) {
    struct result *result = reading->result;
    if (!check_version(file, problem))
        return false;
    struct reader reader = {result, problem, false};
    percycle_codec_decode(&percycle_context_codec, &result->arena,
                          read_member(&reader, file, "context", json_type_object), &result->context);
    result->partial = percycle_json_flag(file, "partial");
    read_notes(&reader, file, NOTES_OF_RESULT, &result->notes);
    read_figures(&reader, file, "dropped", 0, &result->dropped);
    read_member(&reader, file, "threads", json_type_array);
    if (!percycle_json_member(file, "rows", json_type_array))
        refuse(&reader, "rows", "there, as an array");
    return !reader.failed && (!reading->has_failed || PROBLEM(problem, "%s", reading->fault.text));
}
