#include "harness/ab/library_origin.h"

#include "base/whole_file.h"
#include "harness/ab/elf_note.h"
#include "harness/ab/folder_search.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SO_SAME_CODE ", so both sides would run the same code; "
#define REMEDY                                                                                      \
    "build each side in its own folder, since a copy keeps its RPATH, and keep the library out of " \
    "LD_LIBRARY_PATH, LD_PRELOAD and fixed paths for dlopen. `percycle ab --git` builds two revisions that way"

/* A binary may lie in a folder that holds much else, so the search around it is not deep. */
enum { DEPTH_AROUND_A_BINARY = 3 };

static bool is_below(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* The parent of a name in / is the empty text. */
static const char *parent_of(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return percycle_arena_path(arena, "%.*s", slash ? (int)(slash - path) : 0, path);
}

/* Returns the nearest folder above `path` that holds one of `names`, or NULL. */
static const char *folder_above_with(struct arena *arena, const char *path, const char *const *names) {
    for (const char *folder = parent_of(arena, path); folder[0]; folder = parent_of(arena, folder))
        for (const char *const *name = names; *name; name++)
            if (access(percycle_arena_path(arena, "%s/%s", folder, *name), F_OK) == 0)
                return folder;
    return NULL;
}

/* A folder such as /tmp, or one that holds the other side too, is not one build's alone. */
static bool has_own_root(const struct build builds[static SIDES], int side) {
    struct stat status;
    return !is_below(builds[!side].root, builds[side].root) && stat(builds[side].root, &status) == 0 &&
           !(status.st_mode & S_ISVTX);
}

void percycle_library_origin_find_roots(struct arena *arena, struct build builds[static SIDES]) {
    static const char *const marks[] = {"CMakeCache.txt", "build.ninja", "config.status", NULL};
    const char *named[SIDES], *folders[SIDES], *marked[SIDES];
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
        folders[side] = named[side] =
            builds[side].is_folder ? builds[side].root : parent_of(arena, builds[side].items[0].executable);
    bool is_one_folder = strcmp(named[SIDE_OLD], named[SIDE_NEW]) == 0;
    /* old/bench/x and new/bench/x are the builds old and new. */
    while (!is_one_folder && folders[SIDE_OLD][0] &&
           strcmp(basename(folders[SIDE_OLD]), basename(folders[SIDE_NEW])) == 0)
        for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
            folders[side] = parent_of(arena, folders[side]);
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        marked[side] = folder_above_with(arena, percycle_arena_path(arena, "%s/", named[side]), marks);
        if (marked[side] && !is_one_folder && is_below(named[!side], marked[side]))
            marked[side] = NULL;
        bool is_bin = strcmp(basename(folders[side]), "bin") == 0;
        builds[side].root = marked[side] ? marked[side] : is_bin ? parent_of(arena, folders[side]) : folders[side];
    }
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        int depth = marked[side] ? INT_MAX : has_own_root(builds, side) ? DEPTH_AROUND_A_BINARY : 0;
        if (!builds[side].is_folder || strcmp(builds[side].root, named[side]) != 0)
            percycle_folder_search_files(arena, &builds[side], builds[side].root, depth);
    }
}

bool percycle_library_origin_is_system(const char *library) {
    static const char *const folders[] = {"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store", "/gnu/store"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (is_below(library, folders[i]))
            return true;
    return false;
}

/* A package manager's prefix may lie inside a build's folder. One that holds the whole build says nothing. */
static bool is_packaged(struct arena *arena, const struct build builds[static SIDES], const char *library) {
    static const char *const marks[] = {"conda-meta",        "pyvenv.cfg", "vcpkg/status",
                                        "conanmanifest.txt", ".spack",     NULL};
    const char *prefix = folder_above_with(arena, library, marks);
    return percycle_library_origin_is_system(library) || strstr(library, "/vcpkg_installed/") ||
           (prefix && !is_below(builds[SIDE_OLD].root, prefix) && !is_below(builds[SIDE_NEW].root, prefix));
}

static bool have_same_bytes(const char *left, const char *right) {
    FILE *files[] = {fopen(left, "re"), fopen(right, "re")};
    bool is_same = files[0] && files[1];
    for (size_t size = 1; is_same && size > 0;) {
        char blocks[2][BUFSIZ];
        size = fread(blocks[0], 1, BUFSIZ, files[0]);
        is_same = fread(blocks[1], 1, BUFSIZ, files[1]) == size && memcmp(blocks[0], blocks[1], size) == 0;
    }
    for (int i = 0; i < 2; i++)
        if (files[i])
            fclose(files[i]);
    return is_same;
}

/* Returns the length of a library's name without its version: that of "libz.so" for "libz.so.1.3". */
static size_t stem_length(const char *name) {
    const char *version = strstr(name, ".so.");
    return version ? (size_t)(version - name) + strlen(".so") : strlen(name);
}

/* Returns another library of that name among the side's files, or NULL. One with other bytes is preferred. */
static const char *find_own_copy(struct arena *arena, const struct build builds[static SIDES], int side,
                                 const char *library) {
    const char *name = basename(library), *found = NULL;
    size_t length = stem_length(name);
    char real[PATH_MAX];
    for (size_t i = 0; i < builds[side].files.count; i++) {
        const char *file = builds[side].files.items[i], *other = basename(file);
        if (strncmp(name, other, length) != 0 || stem_length(other) != length || percycle_is_same_file(file, library) ||
            percycle_file_kind(file) != FILE_LIBRARY || !percycle_file_has_machine_of(file, library) ||
            !realpath(file, real) || is_packaged(arena, builds, real))
            continue;
        if (!have_same_bytes(file, library))
            return file;
        found = file;
    }
    return found;
}

static bool is_newer(const char *library, const char *executable) {
    struct stat a, b;
    /* A copy may keep its original's time of modification, but its time of change is its own. */
    return stat(library, &a) == 0 && stat(executable, &b) == 0 &&
           (a.st_mtim.tv_sec != b.st_ctim.tv_sec ? a.st_mtim.tv_sec > b.st_ctim.tv_sec
                                                 : a.st_mtim.tv_nsec > b.st_ctim.tv_nsec);
}

/* A dependency is older than what was linked with it. A library of the project that is newer belongs to a later build.
 */
static bool check_age(struct arena *arena, const struct build builds[static SIDES],
                      const char *const executables[static SIDES], const char *library, struct problem *problem) {
    bool is_in_project = false;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        const char *checkout = folder_above_with(arena, executables[side], (const char *const[]){".git", NULL});
        struct stat status;
        bool is_public = stat(builds[side].root, &status) != 0 || (status.st_mode & S_ISVTX);
        is_in_project |= (checkout && is_below(library, checkout)) ||
                         (is_public ? strcmp(parent_of(arena, library), builds[side].root) == 0
                                    : is_below(library, builds[side].root));
    }
    for (int side = SIDE_OLD; is_in_project && side <= SIDE_NEW; side++)
        if (is_newer(library, executables[side]))
            return PROBLEM(problem, "%s loads %s, which was built after it" SO_SAME_CODE REMEDY, builds[side].name,
                           library);
    return true;
}

static bool refuse_for_copy(const struct build *build, const char *library, const char *copy, struct problem *problem) {
    return PROBLEM(problem, "%s loads %s and not its own copy, %s" SO_SAME_CODE REMEDY, build->name, library, copy);
}

bool percycle_library_origin_check(struct arena *arena, const struct build builds[static SIDES],
                                   const char *const executables[static SIDES], const char *library, bool is_percycles,
                                   struct problem *problem) {
    if (percycle_is_same_file(executables[SIDE_OLD], executables[SIDE_NEW]) &&
        strcmp(builds[SIDE_OLD].root, builds[SIDE_NEW].root) == 0)
        return true;
    const char *name = basename(library), *stem = percycle_arena_path(arena, "%.*s", (int)stem_length(name), name);
    if (is_percycles && !percycle_file_links_to(executables[SIDE_OLD], stem) &&
        !percycle_file_links_to(executables[SIDE_NEW], stem))
        return true;
    const char *copies[] = {find_own_copy(arena, builds, SIDE_OLD, library),
                            find_own_copy(arena, builds, SIDE_NEW, library)};
    bool is_dependency = is_packaged(arena, builds, library);
    for (int side = SIDE_OLD; side <= SIDE_NEW && !is_dependency; side++) {
        if (!has_own_root(builds, side) || !is_below(library, builds[side].root))
            continue;
        if (copies[!side])
            return refuse_for_copy(&builds[!side], library, copies[!side], problem);
        if (!have_same_bytes(executables[SIDE_OLD], executables[SIDE_NEW]))
            return PROBLEM(problem, "%s loads %s, which belongs to %s" SO_SAME_CODE REMEDY, builds[!side].name, library,
                           builds[side].name);
    }
    /* Two builds that bundle the same file as a package's have no change in it to hide. */
    if (is_dependency && copies[SIDE_OLD] && copies[SIDE_NEW] && have_same_bytes(copies[SIDE_OLD], copies[SIDE_NEW]))
        return true;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
        if (copies[side] && !have_same_bytes(copies[side], library))
            return refuse_for_copy(&builds[side], library, copies[side], problem);
    return is_dependency || check_age(arena, builds, executables, library, problem);
}
