#include "harness/ab/builds.h"

#include "counters/ticks.h"
#include "harness/ab/libraries.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GREETING_NS 5000000000
#define REBUILD "; one that was built against percycle 0.2 or earlier must be rebuilt"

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
        const char *path = percycle_arena_path(arena, "%s/%s", folder, entries[i]->d_name);
        const char *key = percycle_arena_path(arena, "%s%s", below, entries[i]->d_name);
        struct stat status;
        if (lstat(path, &status) == 0) {
            if (S_ISDIR(status.st_mode) && access(percycle_arena_path(arena, "%s/.percycle-ignore", path), F_OK) != 0)
                search_folder(arena, build, path, percycle_arena_path(arena, "%s/", key));
            else if (access(path, X_OK) == 0 && percycle_file_kind(path) == FILE_BENCH_BINARY)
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
        return build->count > 0 ||
               PROBLEM(problem, "%s: there is no percycle bench binary in this folder" REBUILD, path);
    }
    enum file_kind kind = percycle_file_kind(path);
    build->is_script = kind == FILE_SCRIPT;
    if (access(path, X_OK) != 0)
        return PROBLEM(
            problem, "%s is not a percycle benchmark: it is not executable. For stored results, use `percycle compare`",
            path);
    if (kind == FILE_OTHER)
        return PROBLEM(problem, "%s is not a percycle benchmark: it is not linked with percycle::main" REBUILD, path);
    add_binary(arena, build, strchr(path, '/') ? path : percycle_arena_path(arena, "./%s", path), "");
    return true;
}

/* Binaries match by their file name, or by their path where a name stands twice on a side. */
static void shorten_keys(struct build builds[static SIDES]) {
    for (int own_side = SIDE_OLD; own_side <= SIDE_NEW; own_side++) {
        for (size_t i = 0; i < builds[own_side].count; i++) {
            struct binary *binary = &builds[own_side].items[i];
            size_t namesakes[SIDES] = {0, 0};
            for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
                for (size_t j = 0; j < builds[side].count; j++)
                    namesakes[side] += strcmp(basename(builds[side].items[j].key), basename(binary->key)) == 0;
            if (namesakes[SIDE_OLD] <= 1 && namesakes[SIDE_NEW] <= 1)
                binary->key = basename(binary->key);
        }
    }
}

static bool ask_for_benchmarks(struct arena *arena, struct binary *binary, struct texts *libraries,
                               struct problem *problem) {
    struct process process;
    struct program silenced = binary->program;
    silenced.is_silenced = true;
    struct message reply;
    bool has_replied = percycle_process_start(&process, &silenced, percycle_now_ns() + GREETING_NS, problem);
    if (has_replied) {
        percycle_libraries_list(arena, process.pid, libraries);
        percycle_process_send(&process, &(struct message){.type = MESSAGE_LIST});
        has_replied = percycle_process_receive(&process, arena, &reply, problem) &&
                      (reply.type == MESSAGE_BENCHMARKS || PROBLEM(problem, "the worker answered out of turn"));
    }
    percycle_process_end(&process);
    if (!has_replied)
        return PROBLEM(problem, "%s is not a percycle benchmark, or cannot start (try it with --list): %s",
                       binary->program.path, process.timed_out ? "it did not answer in 5 s" : problem->text);
    binary->benchmarks = reply.benchmarks;
    for (size_t i = 0; i < reply.benchmarks.count; i++)
        if (!reply.benchmarks.items[i].name || !reply.benchmarks.items[i].axes)
            return PROBLEM(problem, "%s listed a benchmark with no name or axes", binary->program.path);
    return true;
}

bool percycle_builds_open(struct run_options *options, const char *const paths[static SIDES],
                          struct build builds[static SIDES], struct problem *problem) {
    struct arena *arena = &options->arena;
    if (!find_binaries(arena, paths[SIDE_OLD], &builds[SIDE_OLD], problem) ||
        !find_binaries(arena, paths[SIDE_NEW], &builds[SIDE_NEW], problem))
        return false;
    if (arena->failed)
        return PROBLEM(problem, "out of memory");
    if (!builds[SIDE_OLD].items[0].key[0] != !builds[SIDE_NEW].items[0].key[0])
        return PROBLEM(problem, "give two bench binaries or two folders, not one of each");
    shorten_keys(builds);

    struct benchmark_list everything = {0};
    size_t cases = 0;
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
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
