#include "harness/ab/builds.h"

#include "counters/ticks.h"
#include "harness/ab/libraries.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GREETING_NS 5000000000

enum executable { NOT_EXECUTABLE, SCRIPT, OTHER_PROGRAM, BENCH_BINARY };

/* Looks into the file, so that no stranger is run. A bench binary imports percycle_main, or holds its help text. The
 * words are put together here, lest this program match itself. */
static enum executable examine(const char *path, struct arena *arena) {
    struct stat status;
    int fd = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    bool is_file = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size >= 4;
    size_t size = is_file ? (size_t)status.st_size : 0;
    const char *bytes = is_file ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    if (fd >= 0)
        close(fd);
    if (bytes == MAP_FAILED)
        return NOT_EXECUTABLE;
    const char *symbol = percycle_arena_text(arena, "percycle_%s", "main");
    const char *help = percycle_arena_text(arena, "Runs percycle %s", "benchmarks");
    enum executable kind = memcmp(bytes, "#!", 2) == 0 ? SCRIPT : OTHER_PROGRAM;
    if (memcmp(bytes, "\177ELF", 4) == 0 &&
        (memmem(bytes, size, symbol, strlen(symbol) + 1) || memmem(bytes, size, help, strlen(help))))
        kind = BENCH_BINARY;
    munmap((void *)bytes, size);
    return kind;
}

static void add_binary(struct arena *arena, struct build *build, const char *path, const char *key) {
    ARENA_APPEND(arena, *build, (struct binary){key, .program = {path, .name = path}});
}

static int is_worth_a_look(const struct dirent *entry) {
    const char *name = entry->d_name, *library = strstr(name, ".so");
    return name[0] != '.' && strcmp(name, "CMakeFiles") != 0 && strcmp(name, "_deps") != 0 &&
           !(library && (library[3] == '\0' || library[3] == '.'));
}

/* A binary's key starts as its path below the build folder. */
static void search_folder(struct arena *arena, struct build *build, const char *folder, const char *below) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_worth_a_look, alphasort);
    for (int i = 0; i < count; i++) {
        char *path = percycle_arena_alloc(arena, strlen(folder) + strlen(entries[i]->d_name) + 2);
        const char *key = percycle_arena_text(arena, "%s%s", below, entries[i]->d_name);
        struct stat status;
        if (path && sprintf(path, "%s/%s", folder, entries[i]->d_name) > 0 && lstat(path, &status) == 0) {
            if (S_ISDIR(status.st_mode) && access(percycle_arena_text(arena, "%s/.percycle-ignore", path), F_OK) != 0)
                search_folder(arena, build, path, percycle_arena_text(arena, "%s/", key));
            else if (examine(path, arena) == BENCH_BINARY)
                add_binary(arena, build, path, key);
        }
        free(entries[i]);
    }
    free(entries);
}

static bool find_binaries(struct arena *arena, const char *path, struct build *build, struct problem *problem) {
    struct stat status;
    if (stat(path, &status) != 0)
        return PROBLEM(problem, "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        search_folder(arena, build, path, "");
        return build->count > 0 || PROBLEM(problem, "%s: there is no percycle bench binary in this folder", path);
    }
    enum executable kind = examine(path, arena);
    build->is_script = kind == SCRIPT;
    switch (kind) {
    case NOT_EXECUTABLE:
        return PROBLEM(
            problem, "%s is not a percycle benchmark: it is not executable. For stored results, use `percycle compare`",
            path);
    case OTHER_PROGRAM:
        return PROBLEM(problem, "%s is not a percycle benchmark: it is not linked with percycle::main", path);
    default:
        add_binary(arena, build, strchr(path, '/') ? path : percycle_arena_text(arena, "./%s", path), "");
        return true;
    }
}

/* Binaries match by their file name, or by their path where a name stands twice on a side. */
static void shorten_keys(struct build builds[static SIDES]) {
    for (int own_side = OLD; own_side <= NEW; own_side++) {
        for (size_t i = 0; i < builds[own_side].count; i++) {
            struct binary *binary = &builds[own_side].items[i];
            size_t namesakes[SIDES] = {0, 0};
            for (int side = OLD; side <= NEW; side++)
                for (size_t j = 0; j < builds[side].count; j++)
                    namesakes[side] += strcmp(basename(builds[side].items[j].key), basename(binary->key)) == 0;
            if (namesakes[OLD] <= 1 && namesakes[NEW] <= 1)
                binary->key = basename(binary->key);
        }
    }
}

static const char *text_in(struct arena *arena, const struct json_object *entry, const char *key) {
    const char *text = percycle_json_text(entry, key);
    return percycle_arena_text(arena, "%s", text ? text : "");
}

static bool ask_for_benchmarks(struct arena *arena, struct binary *binary, struct texts *libraries,
                               struct problem *problem) {
    struct process process;
    struct program silenced = binary->program;
    silenced.is_silenced = true;
    struct json_object *answer = NULL;
    if (percycle_process_start(&process, &silenced, percycle_now_ns() + GREETING_NS, problem)) {
        percycle_libraries_list(arena, process.pid, libraries);
        percycle_process_tell(&process, percycle_message("do", "list"));
        answer = percycle_process_hear(&process, problem);
    }
    percycle_process_end(&process);
    const struct json_object *list = json_object_object_get(answer, "benchmarks");
    for (size_t i = 0; i < percycle_json_length(list); i++) {
        const struct json_object *entry = json_object_array_get_idx(list, i);
        ARENA_APPEND(arena, binary->benchmarks,
                     (struct benchmark){text_in(arena, entry, "name"), text_in(arena, entry, "axes"),
                                        text_in(arena, entry, "compiler"), text_in(arena, entry, "flags"),
                                        .optimised = percycle_json_flag(entry, "optimised")});
    }
    bool has_answered = answer != NULL;
    json_object_put(answer);
    return has_answered ||
           PROBLEM(problem, "%s is not a percycle benchmark, or cannot start (try it with --list): %s",
                   binary->program.path, process.timed_out ? "it did not answer in 5 s" : problem->text);
}

bool percycle_builds_open(struct run_options *options, const char *const paths[static SIDES],
                          struct build builds[static SIDES], struct problem *problem) {
    struct arena *arena = &options->arena;
    if (!find_binaries(arena, paths[OLD], &builds[OLD], problem) ||
        !find_binaries(arena, paths[NEW], &builds[NEW], problem))
        return false;
    if (arena->failed)
        return PROBLEM(problem, "out of memory");
    if (!builds[OLD].items[0].key[0] != !builds[NEW].items[0].key[0])
        return PROBLEM(problem, "give two bench binaries or two folders, not one of each");
    shorten_keys(builds);

    struct benchmark_list everything = {0};
    size_t cases = 0;
    for (int side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < builds[side].count; i++) {
            struct binary *binary = &builds[side].items[i];
            if (!ask_for_benchmarks(arena, binary, &builds[side].libraries, problem))
                return false;
            if (!percycle_cases_expand(options, &binary->benchmarks, &binary->cases, problem))
                return PROBLEM(problem, "%s: %s", binary->program.path, problem->text);
            for (size_t j = 0; j < binary->benchmarks.count; j++)
                ARENA_APPEND(arena, everything, binary->benchmarks.items[j]);
            cases += binary->cases.count;
        }
    }
    return percycle_libraries_check(arena, paths, builds, problem) &&
           percycle_cases_check_choice(options, &everything, cases, problem);
}
