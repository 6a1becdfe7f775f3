#include "results/formats/input/input_paths.h"

#include "base/path.h"
#include "base/whole_file.h"
#include "results/formats/input/input.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_json_file(const struct dirent *entry) {
    const char *extension = percycle_path_extension(entry->d_name);
    return entry->d_name[0] != '.' && extension && strcasecmp(extension, ".json") == 0;
}

static bool includes(const struct texts *texts, const char *text) {
    for (size_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i], text) == 0)
            return true;
    return false;
}

/* The shell has just emptied the file that stdout goes to. */
static bool is_output(struct arena *arena, const char *path) {
    struct stat status;
    char real[PATH_MAX];
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !realpath(path, real))
        return false;
    if (status.st_size == 0)
        return percycle_is_same_file(path, "/dev/stdout");
    struct input_origin origin = percycle_input_origin(arena, path);
    return includes(&origin.folder_outputs, percycle_arena_text(arena, "%s", basename(real)));
}

static void add_folder(struct arena *arena, const char *folder, struct dirent **entries, int count,
                       struct input_paths *found) {
    struct texts outputs = {0};
    for (int i = 0; i < count; i++) {
        const char *path = percycle_arena_path(arena, "%s/%s", folder, entries[i]->d_name);
        if (is_output(arena, path))
            ARENA_APPEND(arena, outputs, path);
        else
            ARENA_APPEND(arena, found->files, path);
        free(entries[i]);
    }
    free(entries);
    /* A folder may keep only the merged file, as a downloaded artifact does. */
    for (size_t i = 0; outputs.count == (size_t)count && i < outputs.count; i++)
        ARENA_APPEND(arena, found->files, outputs.items[i]);
    ARENA_APPEND(arena, found->folders, folder);
}

static bool expand(struct arena *arena, const char *argument, struct input_paths *found, struct problem *problem) {
    if (!argument[0])
        return PROBLEM(problem, "a file's name is empty; join several with commas and no spaces");
    const char *comma = strchr(argument, ',');
    if (comma && access(argument, F_OK) != 0)
        return expand(arena, percycle_arena_path(arena, "%.*s", (int)(comma - argument), argument), found, problem) &&
               expand(arena, comma + 1, found, problem);
    struct dirent **entries;
    int count = scandir(argument, &entries, is_json_file, alphasort);
    if (count < 0)
        ARENA_APPEND(arena, found->files, argument);
    else
        add_folder(arena, argument, entries, count, found);
    return count != 0 || PROBLEM(problem, "%s: there is no .json file in this folder", argument);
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

bool percycle_input_paths_find(struct arena *arena, const struct texts *arguments, struct input_paths *found,
                               struct problem *problem) {
    bool ok = arguments->count > 0 || PROBLEM(problem, "name at least one result file");
    for (size_t i = 0; ok && i < arguments->count; i++)
        ok = expand(arena, arguments->items[i], found, problem);
    /* The order of the arguments must change nothing, not even a rounding. */
    if (found->files.count > 1) {
        qsort(found->files.items, found->files.count, sizeof *found->files.items, compare_paths);
        drop_repeated_files(arena, &found->files);
    }
    return ok && (!arena->failed || PROBLEM(problem, "out of memory"));
}

void percycle_input_paths_name_outputs(struct arena *arena, const struct input_paths *inputs,
                                       const struct texts *outputs, struct texts *names) {
    for (size_t i = 0; i < outputs->count; i++) {
        char real[PATH_MAX];
        const char *path = realpath(outputs->items[i], real) ? real : outputs->items[i], *name = basename(path);
        const char *folder = percycle_arena_path(arena, "%.*s.", (int)(name - path), path);
        for (size_t j = 0; j < inputs->folders.count; j++)
            if (percycle_is_same_file(folder, inputs->folders.items[j]))
                ARENA_APPEND(arena, *names, percycle_arena_text(arena, "%s", name));
    }
}

static size_t count_common(const struct texts *these, const struct texts *those) {
    size_t count = 0;
    for (size_t i = 0; i < these->count; i++)
        count += includes(those, these->items[i]);
    return count;
}

/* Clears the origin of each file whose runs are all in the merged file at `holder`, and takes away its path. */
static bool drop_held_files(struct texts *files, struct input_origin *origins, size_t holder, struct problem *problem) {
    const struct texts *held = &origins[holder].runs;
    for (size_t i = 0; i < files->count; i++) {
        size_t common = i == holder ? 0 : count_common(&origins[i].runs, held);
        if (common > 0 && common == origins[i].runs.count) {
            origins[i] = (struct input_origin){0};
            files->items[i] = NULL;
        } else if (common > 0 && count_common(held, &origins[i].runs) < held->count) {
            return PROBLEM(problem, "%s and %s were merged from some of the same files, which would count twice",
                           files->items[holder], files->items[i]);
        }
    }
    return true;
}

bool percycle_input_paths_drop_merged(struct arena *arena, struct input_paths *inputs, struct problem *problem) {
    struct texts *files = &inputs->files;
    if (files->count < 2)
        return true;
    bool are_runs_known = true;
    struct input_origin *origins = percycle_arena_alloc(arena, files->count * sizeof *origins);
    if (!origins)
        return PROBLEM(problem, "out of memory");
    for (size_t i = 0; i < files->count; i++) {
        origins[i] = percycle_input_origin(arena, files->items[i]);
        are_runs_known &= origins[i].runs.count > 0 || origins[i].gives_peaks;
    }
    for (size_t i = 0; i < files->count; i++)
        if (origins[i].is_merged && !drop_held_files(files, origins, i, problem))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        for (size_t j = 0; are_runs_known && j < origins[i].runs.count; j++)
            ARENA_APPEND(arena, inputs->runs, origins[i].runs.items[j]);
        if (files->items[i])
            files->items[kept++] = files->items[i];
    }
    files->count = kept;
    return !arena->failed || PROBLEM(problem, "out of memory");
}
