/* Valgrind hides some extensions of the CPU from a program, so code that dispatches takes another path under it. This
 * samples the instructions that a native run executes, to notice that. */
#ifndef PERCYCLE_COUNTERS_NATIVE_PATH_H
#define PERCYCLE_COUNTERS_NATIVE_PATH_H

#include <stdbool.h>

/* Starts a timer whose signal samples this process. Returns false if there is no timer. */
bool percycle_native_path_start(void);

/* Samples count only while this is on. */
void percycle_native_path_watch(bool is_on);

/* Stops the timer. Returns the name of an extension that Valgrind lacks and the samples met, or NULL. */
const char *percycle_native_path_stop(void);

#endif
