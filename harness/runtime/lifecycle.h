/* A plug-in that holds the static library may be unloaded. No thread will then run our code again; at exit any may. */
#ifndef PERCYCLE_HARNESS_RUNTIME_LIFECYCLE_H
#define PERCYCLE_HARNESS_RUNTIME_LIFECYCLE_H

#include <stdbool.h>

/* Whether the caller is in a destructor that dlclose() runs. False in case of doubt. */
bool percycle_lifecycle_is_unloading(void);

#endif
