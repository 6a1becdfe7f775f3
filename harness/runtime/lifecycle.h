/* A profiled process's life: what happens when the library is loaded, at a fork, and at exit or dlclose(). */
#ifndef PERCYCLE_HARNESS_RUNTIME_LIFECYCLE_H
#define PERCYCLE_HARNESS_RUNTIME_LIFECYCLE_H

#include <stdbool.h>

/* Gives the layers below their hooks. Every exported function that may be the first to record something calls this.
 * It sets nothing up yet, and is safe in a signal handler. */
void percycle_lifecycle_install_hooks(void);

/* Installs the handlers for forks and ending threads, once. A constructor that runs before ours may need them. */
void percycle_lifecycle_start(void);

/* Returns whether this process was forked from one that had the library loaded. */
bool percycle_lifecycle_is_forked_child(void);

/* Returns whether this thread has written the report at exit, so that its later regions are lost. */
bool percycle_lifecycle_has_reported(void);

/* Returns whether the caller is in a destructor that dlclose() runs, and false in case of doubt. After a plug-in that
 * holds the static library is unloaded no thread runs our code again, whereas at exit any may. */
bool percycle_lifecycle_is_unloading(void);

#endif
