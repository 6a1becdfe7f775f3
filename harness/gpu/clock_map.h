/* Puts a runtime's times on the host's clock. The two differ by an offset, which drifts.
 *
 * Each clock pair bounds that offset from above, and the bound loosens with distance as fast as clocks can drift. A
 * time is mapped by the tightest bound. So it errs late, by the shortest lag that was seen nearby, and a kernel never
 * seems to start before it was launched or to end after the host saw it done. */
#ifndef PERCYCLE_HARNESS_GPU_CLOCK_MAP_H
#define PERCYCLE_HARNESS_GPU_CLOCK_MAP_H

#include "harness/gpu/backend.h"

/* The runtime's clock had reached `device_ns` by `host_ns`. With a 0 for either it says nothing. */
struct clock_pair {
    uint64_t device_ns, host_ns;
};

/* Each queue has a map. One that is all zeros has seen nothing. */
struct clock_map {
    struct clock_pair tightest;
    struct clock_pair last_end; /* of the latest command, as it was mapped */
};

/* Returns `times` on the host's clock, in order, with those that were 0 still 0. `at_launch` is from about the
 * command's launch. `at_end` is from after its end, and must have a host time. */
struct gpu_times percycle_clock_map_times(struct clock_map *map, struct gpu_times times, struct clock_pair at_launch,
                                          struct clock_pair at_end);

#endif
