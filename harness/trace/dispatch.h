/* GPU commands, on their way into the trace. */
#ifndef PERCYCLE_HARNESS_TRACE_DISPATCH_H
#define PERCYCLE_HARNESS_TRACE_DISPATCH_H

#include <percycle/base.h>
#include <stdbool.h>

/* This describes one command. What is not known is 0, NULL or, for `cycles`, NaN. */
struct traced_dispatch {
    const char *label;
    const char *queue;   /* the name of its track, which no other queue has */
    const char *command; /* "kernel", "copy to device", ... */
    const char *error;   /* why it has no start and end */
    uint64_t thread;     /* from percycle_trace_thread(), on the thread that launched it */
    unsigned dimensions;
    size_t grid[3], group[3];
    uint64_t queued_ns, submitted_ns, start_ns, end_ns; /* on the clock of percycle_now_ns(), and in this order */
    uint64_t device_ns;                                 /* from start to end, by the runtime's own clock */
    double cycles;                                      /* at the device's rated clock */
    percycle_work work;
};

/* This is a dispatch as it lies in a chunk. Its length is a multiple of 8 bytes. */
struct dispatch_record {
    size_t bytes;
    struct traced_dispatch dispatch; /* its texts point into `texts` */
    uint64_t recorded_ns;
    char texts[];
};

/* Gives the calling thread a track if it has none, and returns its ID, or 0 if nothing is being traced. The process has
 * been set up. */
uint64_t percycle_trace_thread(void);

/* Copies the command into the trace. Any thread may call it, in any order of times, on the slow path or not. */
void percycle_trace_dispatch(const struct traced_dispatch *dispatch);

#endif
