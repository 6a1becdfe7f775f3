/* A worker serves one driver, with one list of its benchmarks or one run of one case. A program that measures its own
 * benchmarks starts itself again as their worker, with a variable that only drivers set. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_WORKER_H
#define PERCYCLE_HARNESS_BENCH_WORKER_WORKER_H

#include "base/arena.h"

/* Serves the driver at the other end of `fd`, and closes it. Returns when the work is done or the driver has gone. */
void percycle_worker_serve(int fd, struct texts arguments);

/* Returns false at once unless this process is a worker. A worker serves its driver and exits, since what a user's
 * `main` does next is for the driver alone. It returns true if the driver wants a later `call` than this one. */
bool percycle_worker_serve_if_asked(int argc, char **argv, int call);

#endif
