/* The kernel counts the CPU time of a process, which stands in for cycles where a kernel has threads of its own. */
#ifndef PERCYCLE_COUNTERS_CPU_TIME_H
#define PERCYCLE_COUNTERS_CPU_TIME_H

#include <stdint.h>

/* Returns the CPU time of all this process's threads, living and dead, up to now. */
uint64_t percycle_process_cpu_ns(void);

#endif
