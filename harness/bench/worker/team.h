/* A team runs the copies of a body, each on its own CPU, and keeps them in step. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_TEAM_H
#define PERCYCLE_HARNESS_BENCH_WORKER_TEAM_H

#include "harness/bench/worker/job.h"

/* Runs every copy, and returns when all have. The calling thread is the leader. */
void percycle_team_run(struct job *job);

/* Waits for every member. Returns false if one has left. */
bool percycle_team_barrier_wait(struct job *job);

/* Returns how many CPUs the driver has allowed the case. */
int percycle_team_allowed_cpus(const struct job *job);

/* Binds this thread to `count` of those CPUs, from the `first`. Returns 0 or an errno. */
int percycle_team_bind(const struct job *job, int first, int count);

/* Opens the member's counters, or fails the case and leaves its body. */
void percycle_team_open_meter(percycle_bench *bench, bool is_shared);

#endif
