/* One event, counting on the thread that opened it. */
#ifndef PERCYCLE_COUNTERS_COUNTER_H
#define PERCYCLE_COUNTERS_COUNTER_H

#include "counters/event.h"
#include "counters/user_read.h"

#include <sys/types.h>

enum counter_source {
    COUNTER_CLOSED,
    COUNTER_PERF,
    COUNTER_RUSAGE, /* faults and context switches, where perf_event refuses them */
};

enum counter_options {
    COUNTER_PINNED = 1,    /* keeps its place while other events take turns */
    COUNTER_INHERITED = 2, /* adds the threads that this one starts later */
};

struct counter {
    enum counter_source source;
    const volatile struct perf_event_mmap_page *page; /* NULL where reads need a system call */
    bool takes_turns;  /* it has been off the PMU, so its times matter and the page's are too stale */
    bool broken;       /* a read has failed, so differences between readings are void */
    bool started_over; /* a read had to start over, so it cost more; the owner may clear this */
    bool inherited;
    int fd;
    uint64_t id, config;
};

extern const struct event percycle_cycles_event;

/* Opens the counter, and returns 0 or an errno. On a hybrid CPU it counts on the kind of core that the thread is on
 * now. */
int percycle_counter_open(struct counter *counter, const struct event *event, unsigned options);
void percycle_counter_close(struct counter *counter);

/* Closes the descriptor that a forked child has inherited. The page was not inherited. */
void percycle_counter_disown(struct counter *counter);

/* Reads by system call, with current times. Any thread may read a COUNTER_PERF. Keeps errno. */
bool percycle_counter_syscall_read(const struct counter *counter, struct count *count);

/* Reads on the counted thread, in the cheapest way. */
static inline struct count percycle_counter_read(struct counter *counter) {
    struct count count = {0, 0, 0};
    if (counter->page && !counter->takes_turns && percycle_user_read(counter->page, &count, &counter->started_over) &&
        count.enabled == count.running)
        return count;
    if (!percycle_counter_syscall_read(counter, &count))
        counter->broken = true;
    counter->takes_turns |= count.enabled != count.running;
    return count;
}

/* Returns whether the event needs a place on the PMU. */
bool percycle_event_is_hardware(const struct event *event);

#endif
