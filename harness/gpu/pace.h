/* How a GPU command is repeated and awaited, in a benchmark and outside one. */
#ifndef PERCYCLE_HARNESS_GPU_PACE_H
#define PERCYCLE_HARNESS_GPU_PACE_H

#include "counters/ticks.h"

/* A batch this long lets the device, and not the host's wait, set the pace. */
#define PERCYCLE_GPU_BATCH_NS 1000000

/* A GPU takes some milliseconds of load to raise its clock. */
#define PERCYCLE_GPU_WARM_UP_NS 20000000

/* Returns the deadline `ns` from now. It does not wrap, however long the wait. */
static inline uint64_t percycle_ns_from_now(uint64_t ns) {
    uint64_t deadline_ns;
    return __builtin_add_overflow(percycle_now_ns(), ns, &deadline_ns) ? UINT64_MAX : deadline_ns;
}

#endif
