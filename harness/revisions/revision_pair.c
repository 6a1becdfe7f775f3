#include "harness/revisions/revision_pair.h"

#include <string.h>

static const char *label_of(struct arena *arena, const char *name, const char *commit) {
    return strncmp(name, commit, strlen(name)) == 0 ? percycle_arena_text(arena, "%.12s", commit)
                                                    : percycle_arena_text(arena, "%s (%.12s)", name, commit);
}

static bool choose(struct revision_pair *pair, struct builder *builder, const char *old_name, const char *new_name,
                   struct problem *problem) {
    struct arena *arena = &builder->workspace.arena;
    const struct repository *repository = &builder->repository;
    const char *dots = new_name || old_name[0] == ':' ? NULL : strstr(old_name, "..");
    bool takes_merge_base = dots ? dots[2] == '.' : !new_name;
    if (dots) {
        new_name = dots + strlen(takes_merge_base ? "..." : "..");
        new_name = new_name[0] ? new_name : "HEAD";
        old_name = dots > old_name ? percycle_arena_path(arena, "%.*s", (int)(dots - old_name), old_name) : "HEAD";
    }
    const char *named = percycle_repository_resolve(repository, old_name, problem);
    if (!named || (new_name && !(pair->new.commit = percycle_repository_resolve(repository, new_name, problem))))
        return false;
    pair->old.commit =
        takes_merge_base ? percycle_repository_merge_base(repository, old_name, new_name, problem) : named;
    if (!pair->old.commit)
        return false;
    pair->old.label = strcmp(named, pair->old.commit) == 0
                          ? label_of(arena, old_name, named)
                          : percycle_arena_text(arena, "the merge base with %s (%.12s)", old_name, pair->old.commit);
    pair->new.label = new_name ? label_of(arena, new_name, pair->new.commit) : "the working tree";
    return true;
}

/* Returns what the old side lacks if it is from before the benchmarks, or NULL if its build should have worked. A
 * command such as `make bench` fails on such a revision just as it does on a broken one, so only the files can tell. */
static const char *find_lack(const struct revision_pair *pair, struct builder *builder) {
    if (!builder->command && pair->old.cmake_project)
        return NULL;
    if (!pair->old.has_build_file && pair->new.has_build_file)
        return "build file";
    return percycle_tree_may_have_benchmarks(builder, &pair->old) ? NULL : "benchmarks";
}

bool percycle_revision_pair_build(struct revision_pair *pair, struct builder *builder, const char *old_name,
                                  const char *new_name, struct problem *problem) {
    const char *speaker = builder->workspace.speaker;
    *pair = (struct revision_pair){0};
    if (!choose(pair, builder, old_name, new_name, problem))
        return false;
    percycle_say(speaker, "old is %s, and new is %s", pair->old.label, pair->new.label);
    /* The new side comes first: the user may go on editing it, and its build is the likelier one to fail. */
    if (!percycle_tree_write(builder, &pair->new, "new", problem) ||
        !percycle_tree_write(builder, &pair->old, "old", problem) ||
        !percycle_tree_build(builder, &pair->new, problem)) {
        percycle_tree_show_log(&pair->new);
        return false;
    }
    pair->old_is_built = percycle_tree_build(builder, &pair->old, problem);
    if (pair->old_is_built)
        return true;
    bool is_about_the_tree = pair->old.log || (!builder->command && !pair->old.cmake_project);
    const char *lack = is_about_the_tree ? find_lack(pair, builder) : NULL;
    if (lack)
        percycle_say(speaker, "%s has no %s yet", pair->old.label, lack);
    else
        percycle_tree_show_log(&pair->old);
    return lack != NULL;
}
