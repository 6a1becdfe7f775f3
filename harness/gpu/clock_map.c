#include "harness/gpu/clock_map.h"

/* Clocks part by less than one in this many. NTP may slew a runtime's by half of that. */
enum { DRIFT_DIVISOR = 1000 };

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static uint64_t most(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static uint64_t latest_by(struct sighting sighting, uint64_t device_ns) {
    if (!sighting.device_ns || !sighting.host_ns)
        return UINT64_MAX;
    if (device_ns >= sighting.device_ns) {
        uint64_t after = device_ns - sighting.device_ns;
        return sighting.host_ns + after + after / DRIFT_DIVISOR;
    }
    uint64_t before = sighting.device_ns - device_ns;
    return sighting.host_ns - least(before - before / DRIFT_DIVISOR, sighting.host_ns - 1);
}

static void take_in(struct clock_map *map, struct sighting sighting) {
    if (sighting.device_ns && sighting.host_ns && sighting.host_ns <= latest_by(map->tightest, sighting.device_ns))
        map->tightest = sighting;
}

struct gpu_times percycle_map_times(struct clock_map *map, struct gpu_times times, struct sighting at_launch,
                                    struct sighting at_end) {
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

    take_in(map, at_launch);
    take_in(map, at_end);
    if (times.end > map->last_end.device_ns)
        map->last_end = (struct sighting){times.end, mapped.end};
    return mapped;
}
