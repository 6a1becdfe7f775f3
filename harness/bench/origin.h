/* The origin is how this program was started, before its `main` could change anything. Each worker is started the same
 * way, and runs that `main` again, so it arrives at percycle_main() in the same state. */
#ifndef PERCYCLE_HARNESS_BENCH_ORIGIN_H
#define PERCYCLE_HARNESS_BENCH_ORIGIN_H

#include "harness/bench/driver/process.h"

/* Returns how to start this program again, or NULL if that is not known. */
const struct program *percycle_origin(struct problem *problem);

/* Ends what was done for the time before percycle_main(): stdout is the real one again, and what the program has
 * printed so far goes to stderr. */
void percycle_origin_enter_main(void);

/* Sends all that is printed to stderr from now on. Returns a descriptor of the real stdout, or -1. */
int percycle_stdout_divert(void);

/* Undoes that, and closes the descriptor. */
void percycle_stdout_restore(int real_stdout);

#endif
