#include "harness/ab/libraries.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_under_test(const char *path) {
    static const char *const system[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/nix/store/"};
    for (size_t i = 0; i < sizeof system / sizeof *system; i++)
        if (strncmp(path, system[i], strlen(system[i])) == 0)
            return false;
    return strstr(basename(path), ".so") && !strstr(path, "/libpercycle.so");
}

static bool holds(const struct texts *libraries, const char *path) {
    for (size_t i = 0; i < libraries->count; i++)
        if (strcmp(libraries->items[i], path) == 0)
            return true;
    return false;
}

void percycle_libraries_list(struct arena *arena, pid_t pid, struct texts *libraries) {
    FILE *maps = fopen(percycle_arena_text(arena, "/proc/%d/maps", (int)pid), "re");
    if (!maps)
        return;
    for (char line[PATH_MAX + 128]; fgets(line, sizeof line, maps);) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (path && is_under_test(path) && !holds(libraries, path))
            ARENA_APPEND(arena, *libraries, percycle_arena_path(arena, "%s", path));
    }
    fclose(maps);
}

/* Returns the rest of `path` from the slash after `folder`, or NULL if it lies elsewhere. */
static const char *part_below(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length : NULL;
}

bool percycle_libraries_check(struct arena *arena, const char *const paths[static SIDES],
                              const struct build builds[static SIDES], struct problem *problem) {
    char folders[SIDES][PATH_MAX], own[PATH_MAX];
    if (!realpath(paths[SIDE_OLD], folders[SIDE_OLD]) || !realpath(paths[SIDE_NEW], folders[SIDE_NEW]))
        return true;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        for (size_t i = 0; i < builds[side].libraries.count; i++) {
            const char *library = builds[side].libraries.items[i], *below = part_below(library, folders[!side]);
            if (below && !part_below(library, folders[side]) &&
                realpath(percycle_arena_path(arena, "%s%s", folders[side], below), own) && strcmp(own, library) != 0)
                return PROBLEM(problem,
                               "%s loads %s and not its own copy, so both sides would run the same code; build each "
                               "side in its own folder, since a copied folder keeps its paths",
                               paths[side], library);
        }
    }
    return true;
}

void percycle_libraries_note_common(struct result *result, const struct build builds[static SIDES]) {
    for (size_t i = 0; i < builds[SIDE_OLD].libraries.count; i++)
        if (holds(&builds[SIDE_NEW].libraries, builds[SIDE_OLD].libraries.items[i]))
            percycle_notes_add(&result->arena, &result->notes, NOTE_SET_UP,
                               "both sides load %s, so a change in it cannot show",
                               builds[SIDE_OLD].libraries.items[i]);
}
