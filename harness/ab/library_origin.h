/* This tells the library under test from a dependency that two builds rightly share, by where the files lie. */
#ifndef PERCYCLE_HARNESS_AB_LIBRARY_ORIGIN_H
#define PERCYCLE_HARNESS_AB_LIBRARY_ORIGIN_H

#include "harness/ab/builds.h"

/* Sets the root and the files of two builds that have binaries. What was named may be only a part of a build. */
void percycle_library_origin_find_roots(struct arena *arena, struct build builds[static SIDES]);

bool percycle_library_origin_is_system(const char *library);

/* Returns whether both executables may load `library`. All three are real paths. `is_percycles` says that percycle
 * itself needs the library. */
bool percycle_library_origin_check(struct arena *arena, const struct build builds[static SIDES],
                                   const char *const executables[static SIDES], const char *library, bool is_percycles,
                                   struct problem *problem);

#endif
