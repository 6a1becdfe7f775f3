#include "results/formats/input/result_files.h"

#include "base/path.h"
#include "results/analysis/coverage.h"
#include "results/analysis/merge_files.h"
#include "results/analysis/roofline.h"
#include "results/formats/input/input.h"
#include "results/model/peaks.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_json_file(const struct dirent *entry) {
    const char *extension = percycle_path_extension(entry->d_name);
    return entry->d_name[0] != '.' && extension && strcasecmp(extension, ".json") == 0;
}

static bool expand(struct arena *arena, const char *argument, struct texts *paths, struct problem *problem) {
    if (!argument[0])
        return PROBLEM(problem, "a file's name is empty; join several with commas and no spaces");
    const char *comma = strchr(argument, ',');
    if (comma && access(argument, F_OK) != 0)
        return expand(arena, percycle_arena_path(arena, "%.*s", (int)(comma - argument), argument), paths, problem) &&
               expand(arena, comma + 1, paths, problem);
    struct dirent **entries;
    int count = scandir(argument, &entries, is_json_file, alphasort);
    if (count < 0) {
        ARENA_APPEND(arena, *paths, argument);
        return true;
    }
    for (int i = 0; i < count; i++) {
        ARENA_APPEND(arena, *paths, percycle_arena_path(arena, "%s/%s", argument, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count > 0 || PROBLEM(problem, "%s: there is no .json file in this folder", argument);
}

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

static struct result *merge_files(const struct texts *paths, struct json_object **comparison, struct problem *problem) {
    struct file_set rows = {0}, peaks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        struct result *next = percycle_result_load(paths->items[i], comparison, problem);
        if (next)
            percycle_roofline_drop_notes(next);
        ok = next && add_file(percycle_peaks_are_own(next) ? &peaks : &rows, next, paths->items[i], problem);
    }
    struct result *merged = choose_rows(&rows, &peaks);
    if (!ok || !merged) {
        percycle_result_free(merged);
        return NULL;
    }
    if (paths->count > 1)
        percycle_merge_finish(merged);
    percycle_coverage_note_gaps(merged);
    return merged;
}

static int compare_paths(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* A file may be named twice, or both by its name and by its folder. */
static void drop_repeated_files(struct arena *arena, struct texts *paths) {
    struct identity {
        dev_t device;
        ino_t inode;
    } *seen = percycle_arena_alloc(arena, paths->count * sizeof *seen);
    if (!seen)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        struct stat status = {0};
        bool exists = stat(paths->items[i], &status) == 0, is_new = true;
        for (size_t j = 0; exists && is_new && j < kept; j++)
            is_new = seen[j].device != status.st_dev || seen[j].inode != status.st_ino;
        if (is_new) {
            seen[kept] = (struct identity){status.st_dev, status.st_ino};
            paths->items[kept++] = paths->items[i];
        }
    }
    paths->count = kept;
}

bool percycle_result_files_include(const char *path, const struct texts *arguments) {
    struct arena arena = {0};
    struct texts paths = {0};
    for (size_t i = 0; i < arguments->count; i++)
        expand(&arena, arguments->items[i], &paths, &(struct problem){""});
    drop_repeated_files(&arena, &paths);
    size_t others = paths.count;
    ARENA_APPEND(&arena, paths, path);
    drop_repeated_files(&arena, &paths);
    return percycle_arena_free(&arena) && paths.count == others;
}

struct result *percycle_result_files_load(const struct texts *arguments, struct json_object **comparison,
                                          struct problem *problem) {
    struct arena arena = {0};
    struct texts paths = {0};
    bool ok = arguments->count > 0 || PROBLEM(problem, "name at least one result file");
    for (size_t i = 0; ok && i < arguments->count; i++)
        ok = expand(&arena, arguments->items[i], &paths, problem);
    /* So that the order of the arguments changes nothing, not even a rounding. */
    if (paths.count > 1) {
        qsort(paths.items, paths.count, sizeof *paths.items, compare_paths);
        drop_repeated_files(&arena, &paths);
    }
    ok = ok && (!arena.failed || PROBLEM(problem, "out of memory"));
    bool is_one_file = arguments->count == 1 && paths.count == 1 && paths.items[0] == arguments->items[0];
    struct result *result = ok ? merge_files(&paths, is_one_file ? comparison : NULL, problem) : NULL;
    percycle_arena_free(&arena);
    return result;
}
