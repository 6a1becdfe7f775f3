/* Maps ticks onto the clock of percycle_now_ns(), along straight lines between pairs of readings of the two.
 *
 * The map never falls, and a new pair never changes it for ticks up to the pair before. So calls keep their
 * order and their nesting, however long after its children a parent is written. */
#ifndef PERCYCLE_HARNESS_TRACE_TIME_MAP_H
#define PERCYCLE_HARNESS_TRACE_TIME_MAP_H

#include "counters/tick_rate.h"

#include <stddef.h>

enum { TIME_MAP_LINES = 1 << 15, TIME_MAP_TOLERANCE_NS = 100 };

struct time_map {
    struct tick_pair latest;
    size_t count;
    struct line {
        struct tick_pair from;
        double ns_per_tick;
    } lines[TIME_MAP_LINES];
};

/* Starts the map as one line through `first`. */
void percycle_time_map_init(struct time_map *map, struct tick_pair first, double ticks_per_ns);

/* Bends the map if it has drifted from `now` by more than the tolerance. A full map loses every other bend, which
 * moves old times by the drift between two bends. */
void percycle_time_map_add(struct time_map *map, struct tick_pair now);

/* Returns the time of `ticks`. */
uint64_t percycle_time_map_ns(const struct time_map *map, uint64_t ticks);

#endif
