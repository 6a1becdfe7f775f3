#include "harness/revisions/checkout.h"

#include "base/whole_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUBMODULE_MODE "160000 "

struct checkout {
    const struct repository *source;
    struct repository copy;
    struct arena *arena;
};

static const char *join(const struct checkout *checkout, const char *folder, const char *name) {
    return percycle_arena_path(checkout->arena, "%s/%s", folder, name);
}

/* The user's configuration and filters apply, while the index and any objects that a partial clone fetches are the
 * copy's. */
static bool run_into_copy(const struct checkout *checkout, struct subprocess git, struct problem *problem) {
    const char *variables[] = {
        percycle_arena_path(checkout->arena, "GIT_INDEX_FILE=%s/index", checkout->copy.git_folder),
        percycle_arena_path(checkout->arena, "GIT_OBJECT_DIRECTORY=%s/objects", checkout->copy.git_folder)};
    git.variables = (struct texts){variables, sizeof variables / sizeof *variables};
    git.folder = checkout->copy.top;
    return percycle_repository_run(checkout->source, &git, problem);
}

static bool borrow_objects(const struct checkout *checkout, struct problem *problem) {
    const char *from = checkout->source->common_folder, *to = checkout->copy.git_folder;
    const char *line = percycle_arena_path(checkout->arena, "%s/objects\n", from);
    int error = percycle_write_whole_file(join(checkout, to, "objects/info/alternates"), line, strlen(line));
    if (error)
        return PROBLEM(problem, "cannot write in %s: %s", to, strerror(error));
    const char *shallow = join(checkout, from, "shallow");
    return access(shallow, F_OK) != 0 ||
           percycle_workspace_copy(checkout->source->workspace, shallow, join(checkout, to, "shallow"), problem);
}

/* `git clone --shared` would copy a shallow repository, and leave out a commit that no branch holds. */
static bool make_repository(const struct checkout *checkout, const char *commit, struct problem *problem) {
    const struct repository *source = checkout->source, *copy = &checkout->copy;
    const char *format = percycle_repository_ask(source, ARGUMENTS("rev-parse", "--show-object-format"), problem);
    struct subprocess tags = {.arguments =
                                  ARGUMENTS("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")};
    if (!format || !percycle_repository_run(source, &tags, problem) ||
        !percycle_workspace_make_folder(copy->top, problem) ||
        !percycle_repository_ask(copy, ARGUMENTS("init", "--template=", "--object-format", format), problem) ||
        !borrow_objects(checkout, problem))
        return false;
    struct subprocess update = {ARGUMENTS("update-ref", "--stdin"), .input = tags.output,
                                .input_size = tags.output_size};
    return percycle_repository_run(copy, &update, problem) &&
           (!commit ||
            (percycle_repository_ask(copy, ARGUMENTS("update-ref", "--no-deref", "HEAD", commit), problem) &&
             run_into_copy(checkout, (struct subprocess){.arguments = ARGUMENTS("read-tree", commit)}, problem)));
}

/* Returns the name under which .gitmodules lists the path, or the path. */
static const char *submodule_name(const struct checkout *checkout, const char *path) {
    struct subprocess git = {
        .arguments = ARGUMENTS("config", "--file", ".gitmodules", "--null", "--get-regexp", "^submodule\\..*\\.path$")};
    percycle_repository_run(&checkout->copy, &git, &(struct problem){""});
    for (char *record = NULL; (record = percycle_subprocess_next_record(&git, record));) {
        const char *name = record + strlen("submodule."), *end = strstr(name, ".path\n");
        if (end && strcmp(end + strlen(".path\n"), path) == 0)
            return percycle_arena_path(checkout->arena, "%.*s", (int)(end - name), name);
    }
    return path;
}

/* A relative URL in .gitmodules starts from the URL of the origin. */
static bool fetch_submodule(const struct checkout *checkout, const char *path, struct problem *problem) {
    const struct repository *source = checkout->source;
    const char *origin = percycle_repository_ask(source, ARGUMENTS("config", "remote.origin.url"), problem);
    origin = origin ? origin : source->top ? source->top : source->git_folder;
    percycle_say(source->workspace->speaker, "fetching the submodule %s, whose commit this clone lacks", path);
    return percycle_repository_ask(&checkout->copy, ARGUMENTS("config", "--", "remote.origin.url", origin), problem) &&
           percycle_repository_ask(&checkout->copy,
                                   ARGUMENTS("--literal-pathspecs", "submodule", "update", "--init", "--recursive",
                                             "--checkout", "--", path),
                                   problem);
}

/* A submodule that has been moved or removed, or that a linked worktree has not set up, is still under modules/. */
static bool write_submodule(const struct checkout *checkout, const char *path, const char *commit,
                            struct problem *problem) {
    const struct repository *source = checkout->source;
    const char *top = source->top ? join(checkout, source->top, path) : NULL;
    const char *module = join(checkout, "modules", submodule_name(checkout, path));
    const char *places[] = {top ? join(checkout, top, ".git") : "", join(checkout, source->git_folder, module),
                            join(checkout, source->common_folder, module)};
    const char *folder = join(checkout, checkout->copy.top, path);
    bool is_cloned = false;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        struct repository submodule;
        if (access(places[i], F_OK) != 0 ||
            !percycle_repository_open(&submodule, source->workspace, places[i], i == 0 ? top : NULL, problem))
            continue;
        is_cloned = true;
        if (percycle_repository_ask(&submodule, ARGUMENTS("cat-file", "-e", commit), problem))
            return percycle_checkout_write(&submodule, commit, folder, problem);
    }
    /* The user does without a submodule that the checkout lists and has not cloned. */
    struct subprocess listed = {.arguments = ARGUMENTS("--literal-pathspecs", "ls-files", "--stage", "--", path)};
    if (!is_cloned && top && percycle_repository_run(source, &listed, problem) &&
        strncmp(listed.output, SUBMODULE_MODE, strlen(SUBMODULE_MODE)) == 0) {
        percycle_say(source->workspace->speaker,
                     "the submodule %s stays empty, as in this checkout; `git submodule update --init` fills it", path);
        return percycle_workspace_make_folder(folder, problem);
    }
    return fetch_submodule(checkout, path, problem) ||
           PROBLEM(problem, "the submodule %s lacks commit %.12s, and fetching it failed: %s", path, commit,
                   problem->text);
}

/* A record of `git ls-files --stage` is "MODE HASH STAGE\tPATH". */
static const char *path_of(const char *record) {
    const char *tab = strchr(record, '\t');
    return tab ? tab + 1 : "";
}

static const char *submodule_commit_of(const struct checkout *checkout, const char *record) {
    if (strncmp(record, SUBMODULE_MODE, strlen(SUBMODULE_MODE)) != 0)
        return NULL;
    const char *hash = record + strlen(SUBMODULE_MODE);
    return percycle_arena_text(checkout->arena, "%.*s", (int)strcspn(hash, " "), hash);
}

static bool write_commit(const struct checkout *checkout, const char *commit, struct problem *problem) {
    struct subprocess files = {.arguments = ARGUMENTS("ls-files", "--stage", "-z")};
    /* Unlike checkout-index, read-tree fetches what a partial clone lacks in one go. */
    bool ok = run_into_copy(checkout, (struct subprocess){.arguments = ARGUMENTS("read-tree", "--reset", "-u", commit)},
                            problem) &&
              percycle_repository_run(&checkout->copy, &files, problem);
    for (char *record = NULL; ok && (record = percycle_subprocess_next_record(&files, record));) {
        const char *submodule_commit = submodule_commit_of(checkout, record);
        ok = !submodule_commit || write_submodule(checkout, path_of(record), submodule_commit, problem);
    }
    return ok;
}

/* A folder is a submodule or another repository. A file may have been deleted, or be listed once for each side of a
 * conflict. */
static bool copy_entry(const struct checkout *checkout, const char *path, struct problem *problem) {
    struct workspace *workspace = checkout->source->workspace;
    const char *from = join(checkout, checkout->source->top, path), *to = join(checkout, checkout->copy.top, path);
    struct stat status;
    if (lstat(to, &status) == 0 || strncmp(from, workspace->path, strlen(workspace->path)) == 0)
        return true;
    if (lstat(from, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || PROBLEM(problem, "%s: %s", from, strerror(errno));
    if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
        return percycle_workspace_copy(workspace, from, to, problem);
    const char *dot_git = join(checkout, from, ".git");
    struct repository inner;
    if (access(dot_git, F_OK) != 0)
        return true;
    if (!percycle_repository_open(&inner, workspace, dot_git, from, problem))
        return false;
    /* A linked worktree inside the checkout is another revision of this project, and no part of this one. */
    return strcmp(inner.common_folder, checkout->source->common_folder) == 0 ||
           percycle_checkout_write(&inner, NULL, to, problem);
}

/* Writes what the index lists and the checkout lacks: submodules that are not set up, and what a sparse checkout leaves
 * out. The other side has these too. */
static bool write_absent(const struct checkout *checkout, const struct subprocess *tracked, struct problem *problem) {
    char *paths = percycle_arena_alloc(checkout->arena, tracked->output_size + 1), *end = paths;
    bool ok = paths || PROBLEM(problem, "out of memory");
    for (char *record = NULL; ok && (record = percycle_subprocess_next_record(tracked, record));) {
        const char *path = path_of(record), *commit = submodule_commit_of(checkout, record + strlen("S "));
        struct stat status;
        bool is_skipped = record[0] == 'S';
        if (lstat(join(checkout, checkout->copy.top, path), &status) == 0)
            continue;
        if (commit && (is_skipped || access(join(checkout, checkout->source->top, path), F_OK) == 0))
            ok = write_submodule(checkout, path, commit, problem);
        else if (is_skipped)
            end = stpcpy(end, path) + 1;
    }
    struct subprocess git = {ARGUMENTS("checkout-index", "-z", "--stdin"), .input = paths,
                             .input_size = (size_t)(end - paths)};
    return ok && (end == paths || run_into_copy(checkout, git, problem));
}

static bool write_working_tree(const struct checkout *checkout, struct problem *problem) {
    struct subprocess tracked = {.arguments = ARGUMENTS("ls-files", "-t", "--stage", "-z")};
    struct subprocess others = {.arguments = ARGUMENTS("ls-files", "--others", "--exclude-standard", "-z")};
    bool ok = percycle_repository_run(checkout->source, &tracked, problem) &&
              percycle_repository_run(checkout->source, &others, problem);
    /* The untracked come first, since a link among them may have replaced a tracked folder. */
    for (char *record = NULL; ok && (record = percycle_subprocess_next_record(&others, record));)
        ok = copy_entry(checkout, record, problem);
    for (char *record = NULL; ok && (record = percycle_subprocess_next_record(&tracked, record));)
        ok = copy_entry(checkout, path_of(record), problem);
    return ok && write_absent(checkout, &tracked, problem);
}

bool percycle_checkout_write(const struct repository *repository, const char *commit, const char *folder,
                             struct problem *problem) {
    struct checkout checkout = {repository, .arena = &repository->workspace->arena};
    const char *git_folder = join(&checkout, folder, ".git");
    checkout.copy = (struct repository){repository->workspace, git_folder, git_folder, folder, ""};
    if (commit)
        return make_repository(&checkout, commit, problem) && write_commit(&checkout, commit, problem);
    /* A repository with no commit yet has no HEAD. */
    const char *head = percycle_repository_ask(repository, ARGUMENTS("rev-parse", "--verify", "HEAD"), problem);
    return make_repository(&checkout, head, problem) && write_working_tree(&checkout, problem);
}
