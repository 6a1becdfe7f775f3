/* A worker serves one driver, with one list of its benchmarks or one run of one case. A program that measures its own
 * benchmarks starts itself again as their worker, with a flag that only drivers pass. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_WORKER_H
#define PERCYCLE_HARNESS_BENCH_WORKER_WORKER_H

/* Serves the driver at the other end of `fd`, and closes it. Returns when the work is done or the driver has gone. */
void percycle_worker_serve(int fd);

/* Returns at once unless the arguments hold that flag. Otherwise it serves the driver and exits, since what a user's
 * `main` does next is for the driver alone. */
void percycle_worker_serve_if_asked(int argc, char **argv);

#endif
