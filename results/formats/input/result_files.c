#include "results/formats/input/result_files.h"

#include "base/json.h"
#include "results/analysis/coverage.h"
#include "results/analysis/merge_files.h"
#include "results/analysis/roofline.h"
#include "results/formats/input/input.h"
#include "results/model/peaks.h"

#include <string.h>

/* Two programs may each have a case of one name, and pooling those would describe neither. */
static void note_shared_ids(struct result *merged, const struct result *next, struct texts *programs) {
    const char *program = next->context.program;
    program = program ? program : "";
    for (size_t i = 0; i < programs->count; i++)
        if (strcmp(programs->items[i], program) == 0)
            return;
    ARENA_APPEND(&merged->arena, *programs, percycle_arena_text(&merged->arena, "%s", program));
    FOR_EACH_CHILD (row, &next->rows.root) {
        if (percycle_row_find(&merged->rows, row->id)) {
            percycle_notes_add(&merged->arena, &merged->notes, NOTE_MISMATCH,
                               "different programs have rows of the same ID, which were merged: '%s' is one", row->id);
            return;
        }
    }
}

struct file_set {
    struct result *merged; /* the first file as it is, until a second comes */
    const char *first_path;
    size_t count;
    struct texts programs;
};

static void merge_file(struct result *merged, struct texts *programs, struct result *next, const char *path) {
    note_shared_ids(merged, next, programs);
    percycle_merge_file(merged, next, path);
    percycle_result_free(next);
}

/* Takes over `next`. */
static bool add_file(struct file_set *set, struct result *next, const char *path, struct problem *problem) {
    if (set->count++ == 0) {
        set->merged = next;
        set->first_path = path;
        return true;
    }
    if (set->count == 2) {
        struct result *merged = percycle_result_new();
        if (!merged) {
            percycle_result_free(next);
            return PROBLEM(problem, "out of memory");
        }
        merge_file(merged, &set->programs, set->merged, set->first_path);
        set->merged = merged;
    }
    merge_file(set->merged, &set->programs, next, path);
    return true;
}

/* Peaks files give their ceilings to the other files. Their own rows count only when there are no others. */
static struct result *choose_rows(struct file_set *rows, struct file_set *peaks) {
    if (rows->count == 0)
        return peaks->merged;
    if (peaks->count > 0)
        percycle_peaks_copy(rows->merged, peaks->merged);
    if (peaks->count > 1)
        percycle_notes_add(&rows->merged->arena, &rows->merged->notes, NOTE_PEAKS,
                           "several files hold peaks; the first is %s, whose peaks count unless --peaks names others",
                           peaks->first_path);
    percycle_result_free(peaks->merged);
    return rows->merged;
}

/* Returns false unless the file was a result, or a comparison that `comparisons` now holds. */
static bool load_file(const char *path, struct result **result, struct comparison_files *comparisons,
                      struct problem *problem) {
    struct json_object *comparison = NULL;
    *result = percycle_result_load(path, comparisons ? &comparison : NULL, problem);
    if (comparisons && comparison)
        ARENA_APPEND(&comparisons->arena, *comparisons, (struct comparison_file){path, comparison});
    return *result || comparison;
}

struct result *percycle_result_files_load(const struct texts *paths, struct comparison_files *comparisons,
                                          struct problem *problem) {
    struct file_set rows = {0}, peaks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        struct result *next;
        ok = load_file(paths->items[i], &next, comparisons, problem);
        if (!next)
            continue;
        percycle_roofline_drop_notes(next);
        ok = add_file(percycle_peaks_are_own(next) ? &peaks : &rows, next, paths->items[i], problem);
    }
    struct result *merged = choose_rows(&rows, &peaks);
    if (ok && merged && comparisons && comparisons->count > 0)
        ok = PROBLEM(problem, "%s: this is a comparison, not a result as %s is; the two kinds do not merge",
                     comparisons->items[0].path, rows.count ? rows.first_path : peaks.first_path);
    if (!ok && comparisons)
        percycle_comparison_files_free(comparisons);
    if (!ok || !merged) {
        percycle_result_free(merged);
        return NULL;
    }
    if (paths->count > 1)
        percycle_merge_finish(merged);
    percycle_coverage_note_gaps(merged, "were added up as repeated runs");
    return merged;
}

void percycle_comparison_files_free(struct comparison_files *comparisons) {
    for (size_t i = 0; i < comparisons->count; i++)
        json_object_put(comparisons->items[i].json);
    percycle_arena_free(&comparisons->arena);
    *comparisons = (struct comparison_files){0};
}
