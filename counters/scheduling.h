/* These tell how the scheduler has treated this thread, and what the process's other threads have done meanwhile. */
#ifndef PERCYCLE_COUNTERS_SCHEDULING_H
#define PERCYCLE_COUNTERS_SCHEDULING_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is a timer that has not been started. */
struct preemption_timer {
    uint64_t wall_ns, cpu_ns, queued_ns, waits, preemptions;
    bool has_waited; /* in any stretch so far */
};

struct preemption {
    bool happened; /* the kernel gave this thread's CPU to another task */
    double ns;     /* in which the thread could have run, but another process or another guest had the CPU */
};

/* These two bracket a stretch of this thread's work, with a few system calls each. Time in which the thread sleeps or
 * waits for a lock is its own, and is not part of `ns`. */
void percycle_preemption_start(struct preemption_timer *timer);
struct preemption percycle_preemption_stop(struct preemption_timer *timer);

/* The CPU time that the process's other threads have used, living or ended, lies between these two. */
struct cpu_time_bounds {
    double least_ns, most_ns;
};

struct cpu_time_bounds percycle_other_threads_cpu_time(void);

#endif
