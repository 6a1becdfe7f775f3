/* A worker serves one driver, with one list of the benchmarks or one run of one case. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_WORKER_H
#define PERCYCLE_HARNESS_BENCH_WORKER_WORKER_H

/* Takes over `fd`, and returns when the work is done or the driver has gone. */
void percycle_worker_serve(int fd);

#endif
