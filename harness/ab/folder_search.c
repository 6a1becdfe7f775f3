#include "harness/ab/folder_search.h"

#include "base/map.h"
#include "harness/ab/elf_note.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OR_IGNORE ", or put a file .percycle-ignore in a folder above it"

struct search {
    struct arena *arena;
    struct build *build;
    const char *top;
    struct problem *problem; /* NULL if only the files are wanted */
    struct map seen;         /* by device and inode */
    struct texts links;      /* are followed last, so that a file goes by its own name */
};

static bool is_first_visit(struct search *search, const struct stat *status) {
    const char *key = percycle_arena_text(search->arena, "%llx:%llx", (unsigned long long)status->st_dev,
                                          (unsigned long long)status->st_ino);
    if (percycle_map_get(&search->seen, key))
        return false;
    search->arena->failed |= !percycle_map_set(&search->seen, key, key);
    return !search->arena->failed;
}

static const char *key_of(const struct search *search, const char *path) {
    return path + strlen(search->top) + 1;
}

static bool note(struct search *search, const char *path, const char *cause) {
    ARENA_APPEND(search->arena, search->build->notes,
                 percycle_arena_text(search->arena, "%s of %s was not run: %s", key_of(search, path),
                                     search->build->name, cause));
    return true;
}

static bool is_libtool_script(const char *path) {
    char start[512] = "";
    FILE *file = percycle_file_kind(path) == FILE_SCRIPT && access(path, X_OK) == 0 ? fopen(path, "re") : NULL;
    bool is_one = file && fread(start, 1, sizeof start - 1, file) > 0 && strstr(start, "libtool");
    if (file)
        fclose(file);
    return is_one;
}

/* libtool keeps a program in .libs, as NAME and perhaps as lt-NAME. Only its script above finds the build's libraries.
 * Returns that script, or else `path`. */
static const char *program_for(struct arena *arena, const char *path) {
    const char *name = basename(path), *folder = name - strlen("/.libs/");
    if ((size_t)(name - path) < strlen("/.libs/") || strncmp(folder, "/.libs/", strlen("/.libs/")) != 0)
        return path;
    name += strncmp(name, "lt-", strlen("lt-")) == 0 ? strlen("lt-") : 0;
    const char *script = percycle_arena_path(arena, "%.*s/%s", (int)(folder - path), path, name);
    return is_libtool_script(script) ? script : path;
}

static void add_binary(struct search *search, const char *path) {
    struct build *build = search->build;
    const char *program = program_for(search->arena, path);
    for (size_t i = 0; i < build->count; i++)
        if (strcmp(build->items[i].program.path, program) == 0)
            return;
    build->script = program != path && !build->script ? program : build->script;
    ARENA_APPEND(search->arena, *build,
                 (struct binary){key_of(search, program), .program = {program, .name = program}});
}

static bool visit_file(struct search *search, const char *path, const struct stat *status) {
    ARENA_APPEND(search->arena, search->build->files, path);
    enum file_kind kind = search->problem ? percycle_file_kind(path) : FILE_OTHER;
    if (kind == FILE_OTHER || kind == FILE_SCRIPT || kind == FILE_LIBRARY)
        return true;
    const char *below = key_of(search, path) - 1;
    if (strstr(below, "/_deps/") || strstr(below, "/CMakeFiles/"))
        return note(search, path, "it lies in _deps or CMakeFiles, which hold no programs of the project's own");
    if (!is_first_visit(search, status))
        return true;
    if (kind == FILE_BENCH_LIBRARY)
        return note(search, path, "it calls percycle_main(), but is a shared library");
    if (kind == FILE_UNREADABLE && !(status->st_mode & S_IXUSR))
        return note(search, path, "it cannot be read");
    if (kind == FILE_UNREADABLE)
        return PROBLEM(search->problem, "%s may be a bench binary, and cannot be read; allow that" OR_IGNORE, path);
    if (kind == FILE_OLD_BENCH_BINARY)
        return PROBLEM(search->problem, "%s was built against percycle 0.2 or earlier; it must be rebuilt" OR_IGNORE,
                       path);
    if (access(path, X_OK) != 0)
        return PROBLEM(search->problem, "%s is a bench binary, but not executable; run `chmod +x` on it" OR_IGNORE,
                       path);
    add_binary(search, path);
    return true;
}

static int is_worth_a_look(const struct dirent *entry) {
    const char *name = entry->d_name;
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, ".git") != 0 &&
           strcmp(name, "lost+found") != 0;
}

static bool refuse_unreadable(const struct search *search, const char *path) {
    return !search->problem ||
           PROBLEM(search->problem, "%s cannot be searched for bench binaries: %s; allow that" OR_IGNORE, path,
                   strerror(errno));
}

static bool visit(struct search *search, const char *path, const struct stat *status, int depth);

static bool visit_folder(struct search *search, const char *folder, int depth) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_worth_a_look, alphasort);
    bool ok = count >= 0 || refuse_unreadable(search, folder);
    for (int i = 0; i < count; i++) {
        const char *path = percycle_arena_path(search->arena, "%s/%s", folder, entries[i]->d_name);
        struct stat status;
        if (ok && lstat(path, &status) == 0)
            ok = visit(search, path, &status, depth);
        else if (ok && errno != ENOENT)
            ok = refuse_unreadable(search, path);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool visit(struct search *search, const char *path, const struct stat *status, int depth) {
    if (S_ISLNK(status->st_mode))
        ARENA_APPEND(search->arena, search->links, path);
    if (S_ISREG(status->st_mode))
        return visit_file(search, path, status);
    if (!S_ISDIR(status->st_mode) || depth == 0 || !is_first_visit(search, status) ||
        access(percycle_arena_path(search->arena, "%s/.percycle-ignore", path), F_OK) == 0)
        return true;
    return visit_folder(search, path, depth - 1);
}

/* A link may lead past the .percycle-ignore of a folder above its target. */
static bool leads_into_ignored_folder(const struct search *search, const char *link) {
    char target[PATH_MAX];
    size_t length = strlen(search->build->root);
    if (!realpath(link, target) || strncmp(target, search->build->root, length) != 0 || target[length] != '/')
        return false;
    for (char *slash; (slash = strrchr(target, '/')) > target + length;) {
        *slash = '\0';
        if (access(percycle_arena_path(search->arena, "%s/.percycle-ignore", target), F_OK) == 0)
            return true;
    }
    return false;
}

static bool follow_links(struct search *search) {
    bool ok = true;
    for (size_t i = 0; ok && i < search->links.count; i++) {
        const char *link = search->links.items[i];
        struct stat status;
        if (stat(link, &status) == 0)
            ok = leads_into_ignored_folder(search, link) || visit(search, link, &status, INT_MAX);
        else if (errno == EACCES)
            ok = refuse_unreadable(search, link);
        else if (errno != ELOOP)
            note(search, link, "it is a link to nothing");
    }
    return ok;
}

static void pass_over(struct search *search, const char *folder) {
    struct stat status;
    if (folder && stat(folder, &status) == 0 && S_ISDIR(status.st_mode))
        is_first_visit(search, &status);
}

bool percycle_folder_search_binaries(struct arena *arena, struct build *build, const char *other,
                                     struct problem *problem) {
    char root[PATH_MAX];
    if (!realpath(build->path, root))
        return PROBLEM(problem, "%s: %s", build->path, strerror(errno));
    build->root = percycle_arena_path(arena, "%s", root);
    struct search search = {arena, build, .top = build->path, .problem = problem};
    pass_over(&search, other);
    /* A link to a folder above is a loop, and would take in all that lies beside the build. */
    for (char *slash; (slash = strrchr(root, '/')); *slash = '\0')
        pass_over(&search, root);
    pass_over(&search, "/");
    bool ok = visit_folder(&search, build->path, INT_MAX) && follow_links(&search);
    percycle_map_free(&search.seen);
    return ok;
}

void percycle_folder_search_files(struct arena *arena, struct build *build, const char *folder, int depth) {
    struct search search = {arena, build, .top = folder};
    visit_folder(&search, folder, depth);
    percycle_map_free(&search.seen);
}
