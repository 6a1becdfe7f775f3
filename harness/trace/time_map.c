#include "harness/trace/time_map.h"

#include <stdlib.h>

void percycle_time_map_init(struct time_map *map, struct tick_pair first, double ticks_per_ns) {
    map->latest = first;
    map->lines[0] = (struct line){first, 1 / ticks_per_ns};
    map->count = 1;
}

static double slope(struct tick_pair from, struct tick_pair to) {
    return to.ticks > from.ticks ? (double)(to.ns - from.ns) / (double)(to.ticks - from.ticks) : 0;
}

static void thin_out(struct time_map *map) {
    struct line last = map->lines[map->count - 1];
    map->count /= 2;
    for (size_t i = 0; i < map->count; i++)
        map->lines[i] = map->lines[2 * i];
    map->lines[map->count] = last;
    for (size_t i = 0; i < map->count; i++)
        map->lines[i].ns_per_tick = slope(map->lines[i].from, map->lines[i + 1].from);
    map->count++;
}

void percycle_time_map_add(struct time_map *map, struct tick_pair now) {
    if (now.ticks <= map->latest.ticks)
        return;
    struct tick_pair fixed = {map->latest.ticks, percycle_time_map_ns(map, map->latest.ticks)};
    map->latest = now;
    if (llabs((int64_t)(percycle_time_map_ns(map, now.ticks) - now.ns)) <= TIME_MAP_TOLERANCE_NS || now.ns <= fixed.ns)
        return;
    if (map->count + 2 > TIME_MAP_LINES)
        thin_out(map);
    /* One line makes up the error. The next has the rate since the last bend, so steady clocks bend ever more rarely.
     */
    double rate = slope(map->lines[map->count - 1].from, now);
    map->lines[map->count++] = (struct line){fixed, slope(fixed, now)};
    map->lines[map->count++] = (struct line){now, rate};
}

uint64_t percycle_time_map_ns(const struct time_map *map, uint64_t ticks) {
    size_t low = 0, high = map->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (map->lines[middle].from.ticks <= ticks)
            low = middle;
        else
            high = middle;
    }
    const struct line *line = &map->lines[low];
    uint64_t ns = line->from.ns + (uint64_t)(int64_t)((double)(int64_t)(ticks - line->from.ticks) * line->ns_per_tick);
    return high < map->count && ns > map->lines[high].from.ns ? map->lines[high].from.ns : ns;
}
