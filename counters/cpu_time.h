/* What the scheduler has counted. */
#ifndef PERCYCLE_COUNTERS_CPU_TIME_H
#define PERCYCLE_COUNTERS_CPU_TIME_H

#include <stdint.h>

/* Returns the CPU time of all this process's threads, living and dead, up to now. */
uint64_t percycle_process_cpu_ns(void);

/* Returns how often this thread has been made to give up its CPU. */
uint64_t percycle_preemptions(void);

#endif
