/* Slices on one track must not overlap, so a queue whose commands do gets as many tracks as it needs. */
#ifndef PERCYCLE_HARNESS_TRACE_QUEUE_TRACKS_H
#define PERCYCLE_HARNESS_TRACE_QUEUE_TRACKS_H

#include <stddef.h>
#include <stdint.h>

struct queue_track {
    char *queue;
    uint64_t id;     /* 0 until the caller gives it one */
    unsigned number; /* among its queue's, from 1 */
    struct span {
        uint64_t start, end;
    } * busy; /* in order. The oldest are joined, so that memory is bounded */
    size_t busy_count;
    struct queue_track *next;
};

/* Returns the first track of `queue` that is free for `span`, and marks it busy then, or returns NULL without memory.
 * `queues` is a tree that starts as NULL. Spans may come in any order. */
struct queue_track *percycle_queue_tracks_place(void **queues, const char *queue, struct span span);

void percycle_queue_tracks_free(void *queues);

#endif
