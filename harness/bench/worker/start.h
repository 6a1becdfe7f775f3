/* A program that measures its own benchmarks starts itself again as their worker, with a flag that only drivers pass.
 */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_START_H
#define PERCYCLE_HARNESS_BENCH_WORKER_START_H

/* Given that flag, serves the driver and exits: what a `main` of the user's does next is for the driver alone. */
void percycle_worker_serve_if_asked(int argc, char **argv);

#endif
