/* A meter holds the counters that one member reads around a slice. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_METER_H
#define PERCYCLE_HARNESS_BENCH_WORKER_METER_H

#include "counters/callgrind.h"
#include "counters/counter.h"

/* MEASURE_CYCLES is the cycle counter; without one it is 0, or the CPU time in ns of a kernel with its own threads, or
 * the instructions that Callgrind counts. */
enum { MEASURE_TICKS, MEASURE_CYCLES, MEASURE_FIRST_EVENT, MEASURES = MEASURE_FIRST_EVENT + PERCYCLE_MAX_EVENTS };

enum event_state { EVENT_COUNTED, EVENT_UNPROVEN, EVENT_DEFERRED, EVENT_ABSENT };

/* The plan says which of the requested events this worker counts. Those that find the PMU full are left to a later
 * worker. */
struct event_plan {
    struct event_list list;
    enum event_state states[PERCYCLE_MAX_EVENTS];
    char whys[PERCYCLE_MAX_EVENTS][PERCYCLE_REASON_SIZE];
};

struct meter {
    struct counter counters[MEASURES];
    size_t measure_count;
    bool is_shared; /* it adds up every thread of the kernel */
    bool was_scaled[MEASURES];
    struct callgrind *callgrind; /* NULL unless it counts */
};

struct reading {
    struct count counts[MEASURES];
};

/* Tries the events in order, beside the cycle counter, on this thread. */
void percycle_meter_plan_events(struct event_plan *plan, bool uses_pmu);

/* Opens the plan's counters, for this thread or, if `is_shared`, for those that it starts too. Returns 0 or an errno.
 */
int percycle_meter_open(struct meter *meter, const struct event_plan *plan, bool uses_pmu, bool is_shared);
void percycle_meter_close(struct meter *meter);

/* These two read every counter. The clock is the last that starts and the first that stops. */
void percycle_meter_start(struct meter *meter, struct reading *reading);
void percycle_meter_stop(struct meter *meter, struct reading *reading);

/* Returns whether a read has started over since the last such question. The slice's counts then include that extra
 * work. */
bool percycle_meter_started_over(struct meter *meter);

/* Returns the count between two readings. It is scaled, and marked so, if the counter was off the PMU for part of the
 * time, and is NaN if it did not count at all. */
double percycle_meter_difference(struct meter *meter, const struct reading *start, const struct reading *end,
                                 size_t measure);

#endif
