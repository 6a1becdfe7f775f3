/* Every worker reads the same standard input, from where it stood when this program started.
 *
 * A file is opened again for each. A pipe or a socket can be read only once, so what comes through it is kept, and a
 * thread relays that to each reader. It is never read ahead of the readers: it may be endless, may never close, or may
 * be meant for the next command of a script. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_STANDARD_INPUT_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_STANDARD_INPUT_H

#include "base/problem.h"

/* Remembers what standard input is now, unless that is done already. Returns whether it can be read only once. */
bool percycle_input_remember(void);

/* Returns a new descriptor that gives all of that input and closes on exec, or -1 with errno. */
int percycle_input_open(void);

/* Makes such a descriptor this process's own standard input. Returns false if it could not. */
bool percycle_input_rewind(void);

/* Returns false if the argument, or what follows its equals sign, names another pipe that a program could read. Only
 * one process would get what is in it. */
bool percycle_input_check_argument(const char *argument, struct problem *problem);

#endif
