#include "harness/cli/result_files.h"

#include "results/input.h"
#include "results/merge.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_json_file(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && extension && strcasecmp(extension, ".json") == 0;
}

/* A path is bytes, and must not pass through the arena's repair of text. */
static const char *join(struct arena *arena, const char *head, size_t head_length, const char *tail) {
    char *path = percycle_arena_alloc(arena, head_length + strlen(tail) + 2);
    if (path)
        sprintf(path, "%.*s%s%s", (int)head_length, head, tail[0] ? "/" : "", tail);
    return path ? path : "";
}

static bool expand(struct arena *arena, const char *argument, struct texts *paths, struct problem *problem) {
    const char *comma = strchr(argument, ',');
    if (comma && access(argument, F_OK) != 0)
        return expand(arena, join(arena, argument, (size_t)(comma - argument), ""), paths, problem) &&
               expand(arena, comma + 1, paths, problem);
    struct dirent **entries;
    int count = scandir(argument, &entries, is_json_file, alphasort);
    if (count < 0) {
        ARENA_APPEND(arena, *paths, argument);
        return true;
    }
    for (int i = 0; i < count; i++) {
        ARENA_APPEND(arena, *paths, join(arena, argument, strlen(argument), entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count > 0 || PROBLEM(problem, "%s: there is no .json file in this folder", argument);
}

/* Two programs may each have a case of one name, and pooling those would describe neither. */
static void note_namesakes(struct result *merged, const struct result *next, struct texts *programs) {
    const char *program = percycle_context_text(next, "program");
    size_t known = programs->count;
    percycle_add_note(merged, programs, "%s", program ? program : "");
    if (known == 0 || programs->count == known)
        return;
    FOR_EACH_CHILD (row, &next->rows.root) {
        if (percycle_row_find(&merged->rows, row->id)) {
            percycle_add_note(merged, &merged->notes,
                              "different programs have rows of the same ID, which were merged: '%s' is one", row->id);
            return;
        }
    }
}

static struct result *merge_files(const struct texts *paths, struct problem *problem) {
    struct result *merged = percycle_result_new();
    struct texts programs = {0};
    percycle_describe_problem(problem, "out of memory");
    for (size_t i = 0; merged && i < paths->count; i++) {
        struct result *next = percycle_load_result(paths->items[i], problem);
        if (!next) {
            percycle_result_free(merged);
            return NULL;
        }
        note_namesakes(merged, next, &programs);
        percycle_merge_result(merged, next, percycle_arena_text(&merged->arena, "%s: ", paths->items[i]));
        percycle_result_free(next);
    }
    if (merged)
        percycle_finish_merging(merged);
    return merged;
}

struct result *percycle_load_results(const struct texts *arguments, struct problem *problem) {
    struct arena arena = {0};
    struct texts paths = {0};
    bool ok = arguments->count > 0 || PROBLEM(problem, "name at least one result file");
    for (size_t i = 0; ok && i < arguments->count; i++)
        ok = expand(&arena, arguments->items[i], &paths, problem);
    ok = ok && (!arena.failed || PROBLEM(problem, "out of memory"));
    struct result *result = !ok                ? NULL
                            : paths.count == 1 ? percycle_load_result(paths.items[0], problem)
                                               : merge_files(&paths, problem);
    percycle_arena_free(&arena);
    return result;
}
