/* This sets up the environment in which every revision is built. */
#ifndef PERCYCLE_HARNESS_REVISIONS_BUILD_ENV_H
#define PERCYCLE_HARNESS_REVISIONS_BUILD_ENV_H

#include "harness/revisions/workspace.h"

/* Adds the variables with which a build aligns its functions and loops, finds the percycle that is running, and keeps
 * its temporary files in the workspace. `is_cmake` says that the build is the default one. */
bool percycle_build_env_make(struct workspace *workspace, bool is_cmake, struct texts *variables,
                             struct problem *problem);

#endif
