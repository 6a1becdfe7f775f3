#include "harness/trace/queue_tracks.h"

#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPANS = 4096 };

static int compare_queues(const void *left, const void *right) {
    return strcmp(((const struct queue_track *)left)->queue, ((const struct queue_track *)right)->queue);
}

static struct queue_track *new_track(const char *queue, unsigned number) {
    struct queue_track *track = calloc(1, sizeof *track + strlen(queue) + 1);
    if (track)
        *track = (struct queue_track){.queue = memcpy(track + 1, queue, strlen(queue) + 1), .number = number};
    return track;
}

static struct queue_track *first_track(void **queues, const char *queue) {
    struct queue_track **found = tfind(&(struct queue_track){.queue = (char *)queue}, queues, compare_queues);
    if (found)
        return *found;
    struct queue_track *track = new_track(queue, 1);
    if (track && tsearch(track, queues, compare_queues))
        return track;
    free(track);
    return NULL;
}

static void join_oldest(struct queue_track *track) {
    enum { JOINED = MOST_SPANS / 2 };
    track->busy[0].end = track->busy[JOINED].end;
    track->busy_count -= JOINED;
    memmove(&track->busy[1], &track->busy[JOINED + 1], (track->busy_count - 1) * sizeof *track->busy);
}

/* The first span that ends after `time`. */
static size_t first_after(const struct queue_track *track, uint64_t time) {
    size_t at = track->busy_count;
    while (track->busy && at > 0 && track->busy[at - 1].end > time)
        at--;
    return at;
}

static bool occupy(struct queue_track *track, size_t at, struct span span) {
    size_t count = track->busy_count;
    if (!track->busy || (count & (count - 1)) == 0) {
        struct span *grown = realloc(track->busy, (count ? 2 * count : 1) * sizeof *grown);
        if (!grown)
            return false;
        track->busy = grown;
    }
    memmove(&track->busy[at + 1], &track->busy[at], (count - at) * sizeof span);
    track->busy[at] = span;
    if (++track->busy_count == MOST_SPANS)
        join_oldest(track);
    return true;
}

struct queue_track *percycle_queue_tracks_place(void **queues, const char *queue, struct span span) {
    for (struct queue_track *track = first_track(queues, queue); track; track = track->next) {
        size_t at = first_after(track, span.start);
        if (!track->busy || at == track->busy_count || span.end <= track->busy[at].start)
            return occupy(track, at, span) ? track : NULL;
        if (!track->next)
            track->next = new_track(queue, track->number + 1);
    }
    return NULL;
}

static void free_tracks(void *first) {
    for (struct queue_track *track = first, *next; track; track = next) {
        next = track->next;
        free(track->busy);
        free(track);
    }
}

void percycle_queue_tracks_free(void *queues) {
    tdestroy(queues, free_tracks);
}
