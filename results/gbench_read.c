/* Google Benchmark's JSON, of any age, into the model. A row is one benchmark, and its samples are the repetitions'
 * `real_time`. Cycles are never derived: `mhz_per_cpu` is whatever the governor happened to choose. */
#include "results/input.h"
#include "results/json.h"
#include "results/statistics.h"

#include <math.h>
#include <string.h>

struct reading {
    struct result *result;
    struct json_object *names; /* the set of all names in the file */
    size_t rows_without_time;
};

static double ns_per_unit(const char *unit) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (int i = 0; unit && i < 4; i++)
        if (strcmp(unit, units[i]) == 0)
            return pow(1000, i);
    return unit ? NAN : 1; /* the oldest files have no unit, and count nanoseconds */
}

static bool has_name(const struct reading *reading, struct arena *scratch, const char *base, const char *suffix) {
    return json_object_object_get_ex(reading->names, percycle_arena_text(scratch, "%s%s", base, suffix), NULL);
}

/* Returns the aggregate's name, or NULL for a repetition, and sets `*base` to the benchmark's. */
static const char *split_name(const struct reading *reading, struct arena *scratch, const struct json_object *entry,
                              const char **base) {
    const char *name = percycle_json_text(entry, "name"), *run_name = percycle_json_text(entry, "run_name");
    const char *aggregate = percycle_json_text(entry, "aggregate_name"), *type = percycle_json_text(entry, "run_type");
    *base = run_name ? run_name : name;
    if (run_name && (aggregate || strcmp(run_name, name) == 0))
        return aggregate;
    /* An old file shows an aggregate only by a suffix, which a benchmark's own name may have too. Its siblings tell. */
    const char *suffix = strrchr(name, '_');
    if (!suffix || (type && strcmp(type, "iteration") == 0))
        return aggregate;
    const char *stem = percycle_arena_text(scratch, "%.*s", (int)(suffix - name), name);
    bool is_standard =
        !strcmp(suffix, "_mean") || !strcmp(suffix, "_median") || !strcmp(suffix, "_stddev") || !strcmp(suffix, "_cv");
    bool is_aggregate = (has_name(reading, scratch, stem, "_mean") && has_name(reading, scratch, stem, "_stddev")) ||
                        (has_name(reading, scratch, stem, "_BigO") && has_name(reading, scratch, stem, "_RMS")) ||
                        (is_standard && (type || has_name(reading, scratch, stem, "")));
    *base = is_aggregate ? stem : *base;
    return is_aggregate ? suffix + 1 : aggregate;
}

static void add_aggregate(struct row *row, const struct json_object *entry, const char *aggregate, double ns) {
    if (strcmp(aggregate, "median") == 0 || (strcmp(aggregate, "mean") == 0 && isnan(row->ns_per_call)))
        row->ns_per_call = ns;
    if (strcmp(aggregate, "stddev") != 0)
        return;
    /* Only a file that has `repetitions` counts them in an aggregate's `iterations`. A deviation needs at least two. */
    double repetitions = percycle_json_number(entry, "repetitions"),
           successes = percycle_json_number(entry, "iterations");
    row->ns_summary.count = fmax(isnan(repetitions) ? 2
                                 : repetitions > 0  ? fmin(repetitions, successes)
                                                    : successes,
                                 2);
    row->ns_summary.deviation = ns;
    row->ns_summary.count = isnan(ns) ? 0 : row->ns_summary.count;
}

static void add_repetition(struct result *result, struct row *row, const struct json_object *entry, double ns) {
    double iterations = percycle_json_number(entry, "iterations");
    if (!isnan(ns))
        ARENA_APPEND(&result->arena, row->ns_samples, ns);
    if (iterations >= 0 && iterations < 0x1p62)
        row->calls = (struct total){true, row->calls.value + (uint64_t)iterations};
}

static const char *message_of(struct result *result, const struct json_object *entry, const char *key) {
    const char *message = percycle_json_text(entry, key);
    return percycle_arena_text(&result->arena, "%s", message && message[0] ? message : "no reason was given");
}

static bool add_entry(struct reading *reading, struct arena *scratch, const struct json_object *entry,
                      struct problem *problem) {
    struct result *result = reading->result;
    const char *base, *aggregate = split_name(reading, scratch, entry, &base),
                      *unit = percycle_json_text(entry, "time_unit");
    const struct json_object *time = json_object_object_get(entry, "real_time");
    bool has_failed = percycle_json_flag(entry, "error_occurred"), is_skipped = percycle_json_flag(entry, "skipped");
    if (aggregate && strcmp(aggregate, "mean") != 0 && strcmp(aggregate, "median") != 0 &&
        strcmp(aggregate, "stddev") != 0) {
        reading->rows_without_time += !time;
        return true;
    }
    if (isnan(ns_per_unit(unit)))
        return PROBLEM(problem, "the time_unit '%s' is none of ns, us, ms and s", unit);
    bool is_number = json_object_is_type(time, json_type_double) || json_object_is_type(time, json_type_int);
    double ns = percycle_json_as_number(time) * ns_per_unit(unit);
    if (!has_failed && !is_skipped && (!is_number || ns < 0))
        return PROBLEM(problem, "'real_time' must be there, as a number not below 0");

    struct row *row = percycle_row_at(result, &result->rows, NULL, base);
    if (!row)
        return PROBLEM(problem, "out of memory");
    row->kind = ROW_BENCH;
    if (has_failed)
        row->error = message_of(result, entry, "error_message");
    else if (is_skipped)
        row->skipped = message_of(result, entry, "skip_message");
    else if (aggregate)
        add_aggregate(row, entry, aggregate, isfinite(ns) ? ns : NAN);
    else
        add_repetition(result, row, entry, isfinite(ns) ? ns : NAN);
    return true;
}

static void finish_row(struct row *row) {
    if (row->ns_samples.count > 0) {
        row->ns_per_call = percycle_median(row->ns_samples.items, row->ns_samples.count);
        row->ns_summary.count = 0;
    }
    if (!isnan(row->ns_per_call))
        row->skipped = NULL;
    else if (!row->skipped && !row->error)
        row->error = "its real_time is not a finite number";
}

/* The file names no CPU, so what it does say of the machine stands in for one. */
static void read_context(struct result *result, const struct json_object *context) {
    static const char *const keys[][2] = {{"date", "date"},
                                          {"host_name", "host"},
                                          {"executable", "program"},
                                          {"library_build_type", "library_build_type"}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        percycle_context_set_text(result, keys[i][1], percycle_json_text(context, keys[i][0]));
    percycle_context_set_text(result, "clock", "none");
    percycle_context_set_text(result, "clock_reason", "Google Benchmark measures time");
    double cpus = percycle_json_number(context, "num_cpus");
    percycle_context_set_number(result, "cpus", cpus);
    const char *machine = isnan(cpus) ? "" : percycle_arena_text(&result->arena, "%.0f CPUs", cpus);
    const struct json_object *caches = json_object_object_get(context, "caches");
    for (size_t i = 0; i < percycle_json_length(caches) && i < 8; i++)
        machine = percycle_arena_text(&result->arena, "%s, L%.0f %.0f KiB", machine,
                                      percycle_json_number(json_object_array_get_idx(caches, i), "level"),
                                      percycle_json_number(json_object_array_get_idx(caches, i), "size") / 1024);
    percycle_context_set_text(result, "machine", machine);
}

static bool read_entries(struct reading *reading, const struct json_object *entries, struct problem *problem) {
    for (size_t i = 0; i < percycle_json_length(entries); i++) {
        const char *name = percycle_json_text(json_object_array_get_idx(entries, i), "name");
        if (!name)
            return PROBLEM(problem, "benchmark %zu has no 'name'", i + 1);
        json_object_object_add(reading->names, name, NULL);
    }
    for (size_t i = 0; i < percycle_json_length(entries); i++) {
        const struct json_object *entry = json_object_array_get_idx(entries, i);
        struct arena scratch = {0};
        bool ok = add_entry(reading, &scratch, entry, problem);
        reading->result->arena.failed |= !percycle_arena_free(&scratch);
        if (!ok)
            return PROBLEM(problem, "benchmark '%s': %s", percycle_json_text(entry, "name"), problem->text);
    }
    return true;
}

bool percycle_result_from_gbench(struct result *result, const struct json_object *file, struct problem *problem) {
    const struct json_object *context = json_object_object_get(file, "context");
    const struct json_object *entries = percycle_json_member(file, "benchmarks", json_type_array);
    if (percycle_json_number(context, "json_schema_version") > 1)
        return PROBLEM(problem, "its json_schema_version is newer than this percycle knows; upgrade percycle");
    if (!entries)
        return PROBLEM(problem, "'benchmarks' must be an array");
    struct reading reading = {result, json_object_new_object(), 0};
    bool ok = reading.names ? read_entries(&reading, entries, problem) : PROBLEM(problem, "out of memory");
    json_object_put(reading.names);
    read_context(result, context);
    FOR_EACH_ROW (row, &result->rows)
        finish_row(row);
    if (reading.rows_without_time > 0)
        percycle_add_note(result, &result->notes, "complexity rows (BigO and RMS) have no time, and are left out");
    return ok;
}
