/* This decides which two revisions `percycle ab --git` compares, and builds them. */
#ifndef PERCYCLE_HARNESS_REVISIONS_REVISION_PAIR_H
#define PERCYCLE_HARNESS_REVISIONS_REVISION_PAIR_H

#include "harness/revisions/tree.h"

struct revision_pair {
    struct revision_tree old, new;
    bool old_is_built; /* false for a revision from before the benchmarks or their build file */
};

/* Builds both sides, and says on stderr what they are. Two names are taken as they are. With a NULL `new_name`, the new
 * side is the working tree and the old one is its merge base with `old_name`; that may also be a range, as in
 * `git diff`. If a build fails, its last lines go to stderr. */
bool percycle_revision_pair_build(struct revision_pair *pair, struct builder *builder, const char *old_name,
                                  const char *new_name, struct problem *problem);

#endif
