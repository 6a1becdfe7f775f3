/* A worker as the driver sees it: started, spoken to under a deadline, and never left behind. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PROCESS_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PROCESS_H

#include "base/problem.h"
#include "harness/bench/protocol/channel.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

/* How to start a worker. */
struct program {
    const char *path;           /* NULL runs this binary's own benchmarks on a thread */
    const char *name;           /* its argv[0] */
    const char *const *wrapper; /* a command to run it under, or NULL */
    bool is_silenced;           /* its output is thrown away */
    int baton;                  /* one more descriptor for it to inherit, or 0 */
};

struct process {
    struct channel channel;
    pid_t pid;    /* 0 for a thread, or once reaped */
    int lifeline; /* the worker's group dies when this closes; -1 for a thread */
    pthread_t thread;
    bool has_thread;
    int status;
    int protocol;
    uint64_t deadline_ns; /* 0 for none */
    bool timed_out;
};

/* Starts the worker on the calling thread's CPUs, and agrees on a protocol. End it whatever the outcome. */
bool percycle_process_start(struct process *process, const struct program *program, uint64_t deadline_ns,
                            struct problem *problem);

/* Takes over `request`. */
void percycle_process_tell(struct process *process, struct json_object *request);

/* The worker's next message. NULL if it died or hung, or the driver was interrupted. */
struct json_object *percycle_process_hear(struct process *process, struct problem *problem);

/* Gives a worker that has finished the time to exit. False if it then failed to. */
bool percycle_process_await_exit(struct process *process, struct problem *problem);

/* Kills the worker and whatever it started. */
void percycle_process_end(struct process *process);

#endif
