/* This writes a revision's files to a folder of the workspace, and leaves the user's repository as it is. */
#ifndef PERCYCLE_HARNESS_REVISIONS_CHECKOUT_H
#define PERCYCLE_HARNESS_REVISIONS_CHECKOUT_H

#include "harness/revisions/repository.h"

/* Fills `folder` with the files of `commit` and of its submodules. A NULL `commit` stands for the working tree, with
 * its untracked files that are not ignored. The folder becomes a repository of its own, which borrows the objects and
 * has the tags, so that a build may run `git describe`. */
bool percycle_checkout_write(const struct repository *repository, const char *commit, const char *folder,
                             struct problem *problem);

#endif
