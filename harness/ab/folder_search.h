/* This searches a build's folder. It passes over .git, and any folder below that holds a file .percycle-ignore. */
#ifndef PERCYCLE_HARNESS_AB_FOLDER_SEARCH_H
#define PERCYCLE_HARNESS_AB_FOLDER_SEARCH_H

#include "harness/ab/builds.h"

/* Fills in the binaries, files, notes and root of a build whose path is a folder. Each binary's key is its path below
 * that. `other` is the other side's path, which is not entered, or NULL. Returns false for a bench binary that cannot
 * be run, or a place that may hold one and cannot be read. */
bool percycle_folder_search_binaries(struct arena *arena, struct build *build, const char *other,
                                     struct problem *problem);

/* Fills in only the files, from `folder` and `depth` levels below it. */
void percycle_folder_search_files(struct arena *arena, struct build *build, const char *folder, int depth);

#endif
