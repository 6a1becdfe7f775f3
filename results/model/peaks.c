#include "results/model/peaks.h"

#include "base/json.h"
#include "results/model/derived.h"

#include <math.h>
#include <string.h>

#define PARTIAL_PEAKS "the run that measured the peaks was interrupted, so ceilings may be missing or read low"

/* L1 and L2 are taken to be each core's own. */
enum { PRIVATE_LEVELS = 2 };

static struct json_object *peaks_of(const struct result *result) {
    return percycle_json_member(result->context, "peaks", json_type_object);
}

bool percycle_peaks_are_own(const struct result *result) {
    return peaks_of(result) && !json_object_object_get(result->context, "peaks_from");
}

static bool is_about_partial_peaks(const char *note) {
    return strcmp(note, PARTIAL_PEAKS) == 0;
}

void percycle_peaks_copy(struct result *into, const struct result *from) {
    static const char *const keys[] = {"cpu", "core_kind", "host", "date"};
    struct json_object *origin = json_object_get(json_object_object_get(from->context, "peaks_from"));
    if (!origin) {
        origin = json_object_new_object();
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            percycle_json_set_text(origin, keys[i], percycle_context_text(from, keys[i]));
        if (from->partial)
            percycle_json_set_flag(origin, "partial", true);
    }
    percycle_json_set(into->context, "peaks", json_object_get(peaks_of(from)));
    into->arena.failed |= !percycle_json_set(into->context, "peaks_from", origin);
    percycle_notes_drop(&into->notes, is_about_partial_peaks);
    if (percycle_json_flag(origin, "partial"))
        percycle_notes_add(into, &into->notes, PARTIAL_PEAKS);
}

static bool differs(const struct result *result, const struct json_object *origin, const char *key) {
    const char *ours = percycle_context_text(result, key), *theirs = percycle_json_text(origin, key);
    return ours && theirs && strcmp(ours, theirs) != 0;
}

const char *percycle_peaks_foreign_cpu(const struct result *result) {
    const struct json_object *origin = json_object_object_get(result->context, "peaks_from");
    bool is_foreign = differs(result, origin, "cpu") || differs(result, origin, "core_kind") ||
                      percycle_json_flag(result->context, "mixed_cpus");
    return is_foreign ? percycle_json_text(origin, "cpu") : NULL;
}

bool percycle_peaks_are_disturbed(const struct result *result) {
    return percycle_json_flag(json_object_object_get(peaks_of(result), "one"), "disturbed");
}

static double positive(const struct json_object *object, const char *key) {
    double number = percycle_json_number(object, key);
    return number > 0 ? number : NAN;
}

static double ops_ceiling(const struct json_object *side, const char *type) {
    return positive(json_object_object_get(side, "ops_per_cycle"), type);
}

bool percycle_peaks_know_type(const struct result *result, const char *type) {
    return !isnan(ops_ceiling(json_object_object_get(peaks_of(result), "one"), type));
}

static struct json_object *ops_types(const struct result *result) {
    return percycle_json_member(json_object_object_get(peaks_of(result), "one"), "ops_per_cycle", json_type_object);
}

const char *percycle_peaks_fastest_type(const struct result *result) {
    const struct json_object *one = json_object_object_get(peaks_of(result), "one");
    struct json_object *types = ops_types(result);
    const char *fastest = "float";
    if (!types)
        return fastest;
    json_object_object_foreach(types, type, rate) {
        if (percycle_json_as_number(rate) > ops_ceiling(one, fastest))
            fastest = type;
    }
    return fastest;
}

static struct json_object *find_level(const struct json_object *side, const char *name) {
    const struct json_object *levels = json_object_object_get(side, "levels");
    for (size_t i = 0; i < percycle_json_length(levels); i++) {
        const char *other = percycle_json_text(json_object_array_get_idx(levels, i), "name");
        if (other && strcmp(other, name) == 0)
            return json_object_array_get_idx(levels, i);
    }
    return NULL;
}

static void raise_to_one(struct result *result, const char *name, struct json_object *all,
                         const struct json_object *one, const char *key) {
    if (!(positive(all, key) < positive(one, key)))
        return;
    percycle_json_set_number(all, key, positive(one, key));
    percycle_notes_add(result, &result->notes,
                       "%s: all cores together measured less than one alone, so they are given its ceiling; they may "
                       "hinder each other, or the machine was busy",
                       name);
}

void percycle_peaks_raise_team(struct result *result) {
    static const char *const rates[] = {"read", "write", "bytes_per_cycle"};
    const struct json_object *all = json_object_object_get(peaks_of(result), "all");
    const struct json_object *levels =
        json_object_object_get(json_object_object_get(peaks_of(result), "one"), "levels");
    for (size_t i = 0; i < percycle_json_length(levels); i++) {
        const struct json_object *level = json_object_array_get_idx(levels, i);
        const char *name = percycle_json_text(level, "name");
        for (size_t j = 0; name && j < sizeof rates / sizeof *rates; j++)
            raise_to_one(result, name, find_level(all, name), level, rates[j]);
    }
    struct json_object *types = ops_types(result);
    if (!types)
        return;
    json_object_object_foreach(types, type, rate) {
        if (rate)
            raise_to_one(result, type, json_object_object_get(all, "ops_per_cycle"), types, type);
    }
}

/* Each thread can do what one does alone, until they reach what all did together. */
static double team_ceiling(double threads, double one, double all) {
    return isnan(one) ? NAN : fmax(one, fmin(threads * one, all));
}

struct ceilings percycle_peaks_ceilings(const struct result *result, double threads, const char *type) {
    const struct json_object *one = json_object_object_get(peaks_of(result), "one");
    const struct json_object *all = json_object_object_get(peaks_of(result), "all");
    if (!(percycle_json_number(all, "threads") >= threads))
        all = NULL; /* a smaller team sets no limit to this one */
    struct ceilings ceilings = {.ops = team_ceiling(threads, ops_ceiling(one, type), ops_ceiling(all, type))};
    const struct json_object *levels = json_object_object_get(one, "levels");
    for (size_t i = 0; i < percycle_json_length(levels) && i < MOST_LEVELS; i++) {
        const struct json_object *level = json_object_array_get_idx(levels, i);
        const char *name = percycle_json_text(level, "name");
        if (!name)
            continue;
        const struct json_object *shared = find_level(all, name);
        ceilings.levels[ceilings.level_count++] = (struct level_ceiling){
            name,
            positive(level, "bytes") * (i < PRIVATE_LEVELS ? threads : 1),
            team_ceiling(threads, positive(level, "read"), positive(shared, "read")),
            team_ceiling(threads, positive(level, "write"), positive(shared, "write")),
            team_ceiling(threads, positive(level, "bytes_per_cycle"), positive(shared, "bytes_per_cycle")),
        };
    }
    return ceilings;
}

static struct json_object *roofs_of_team(const struct result *result, double threads) {
    struct json_object *roofs = json_object_new_object();
    struct json_object *flat = percycle_json_set(roofs, "ops_per_cycle", json_object_new_object());
    struct json_object *types = ops_types(result);
    if (types) {
        json_object_object_foreach(types, type, rate) {
            if (percycle_json_as_number(rate) > 0)
                percycle_json_set_number(flat, type, percycle_peaks_ceilings(result, threads, type).ops / threads);
        }
    }
    struct json_object *sloped = percycle_json_set(roofs, "bytes_per_cycle", json_object_new_object());
    struct ceilings ceilings = percycle_peaks_ceilings(result, threads, "float");
    for (const struct level_ceiling *level = ceilings.levels; level < ceilings.levels + ceilings.level_count; level++)
        percycle_json_set_number(sloped, level->name,
                                 (isnan(level->both) ? level->read + level->write : level->both) / threads);
    return roofs;
}

struct json_object *percycle_roofs_to_json(const struct result *result) {
    struct json_object *teams = peaks_of(result) ? json_object_new_object() : NULL;
    if (!teams)
        return NULL;
    FOR_EACH_ROW (row, &result->rows) {
        char key[32];
        snprintf(key, sizeof key, "%.0f", percycle_row_threads_running(row));
        if (!json_object_object_get(teams, key))
            percycle_json_set(teams, key, roofs_of_team(result, percycle_row_threads_running(row)));
    }
    return teams;
}
