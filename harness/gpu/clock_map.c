#include "harness/gpu/clock_map.h"

/* Clocks part by less than one in this many. NTP may slew a runtime's by half of that. */
enum { DRIFT_DIVISOR = 1000 };

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static uint64_t most(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static uint64_t latest_by(struct clock_pair clock_pair, uint64_t device_ns) {
    if (!clock_pair.device_ns || !clock_pair.host_ns)
        return UINT64_MAX;
    if (device_ns >= clock_pair.device_ns) {
        uint64_t after = device_ns - clock_pair.device_ns;
        return clock_pair.host_ns + after + after / DRIFT_DIVISOR;
    }
    uint64_t before = clock_pair.device_ns - device_ns;
    return clock_pair.host_ns - least(before - before / DRIFT_DIVISOR, clock_pair.host_ns - 1);
}

static void tighten(struct clock_map *map, struct clock_pair clock_pair) {
    if (clock_pair.device_ns && clock_pair.host_ns &&
        clock_pair.host_ns <= latest_by(map->tightest, clock_pair.device_ns))
        map->tightest = clock_pair;
}

struct gpu_times percycle_clock_map_times(struct clock_map *map, struct gpu_times times, struct clock_pair at_launch,
                                          struct clock_pair at_end) {
    struct gpu_times mapped = times;
    uint64_t *const in_order[] = {&mapped.queued, &mapped.submitted, &mapped.start, &mapped.end};
    for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++) {
        uint64_t *time = in_order[i];
        if (*time)
            *time =
                least(latest_by(map->tightest, *time), least(latest_by(at_launch, *time), latest_by(at_end, *time)));
    }
    /* It keeps the length that the device measured, unless it would then begin too early. */
    uint64_t length = times.end - times.start;
    mapped.start = least(mapped.start, mapped.end - least(length, mapped.end - 1));
    mapped.submitted = times.submitted ? most(mapped.submitted, mapped.queued) : 0;
    mapped.start = most(mapped.start, most(mapped.submitted, mapped.queued));
    /* A bound that has just tightened must not draw it over the command that it followed. */
    if (times.start >= map->last_end.device_ns)
        mapped.start = most(mapped.start, map->last_end.host_ns);
    mapped.end = most(mapped.start, least(mapped.start + length, at_end.host_ns));

    tighten(map, at_launch);
    tighten(map, at_end);
    if (times.end > map->last_end.device_ns)
        map->last_end = (struct clock_pair){times.end, mapped.end};
    return mapped;
}
