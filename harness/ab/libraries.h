/* A library that both builds load cannot differ between them, so `ab` would pass any change in it. */
#ifndef PERCYCLE_HARNESS_AB_LIBRARIES_H
#define PERCYCLE_HARNESS_AB_LIBRARIES_H

#include "harness/ab/builds.h"

/* Adds the shared libraries that a process has loaded, other than the system's and percycle's. */
void percycle_libraries_list(struct arena *arena, pid_t pid, struct texts *libraries);

/* Returns false if one folder's binaries load a library from the other folder in place of their own. */
bool percycle_libraries_check(struct arena *arena, const char *const paths[static SIDES],
                              const struct build builds[static SIDES], struct problem *problem);

/* Adds a note for each library that both sides load. */
void percycle_libraries_note_common(struct result *result, const struct build builds[static SIDES]);

#endif
