#include "harness/regions/thread_buffer.h"
#include "base/keep_errno.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_BACKLOG = (32 << 20) / CHUNK_BYTES,
    BACKLOG_THAT_WAKES = 16,
    BACKLOG_OF_ENDED_LANE = 2, /* about what its table holds on to */
    THREAD_IDS = 1 << 22,      /* Linux gives none that is higher */
    /* Calls that are not recursive always get a frame, and so do the trials above them. */
    FRAMES = LANE_RECURSION + TABLE_DEPTH + 16,
};

struct lanes percycle_lanes;
static struct lanes *const lanes = &percycle_lanes;

void percycle_lanes_init(void) {
    *lanes = (struct lanes){.lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&lanes->alarm, 0, 0);
}

void percycle_lanes_lock(sigset_t *before) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, before);
    pthread_mutex_lock(&lanes->lock);
}

void percycle_lanes_unlock(const sigset_t *before) {
    pthread_mutex_unlock(&lanes->lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void *map(size_t bytes, int flags, int advice) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, advice);
    return memory;
}

static void change_backlog(int by) {
    size_t backlog = __atomic_add_fetch(&lanes->backlog, (size_t)by, __ATOMIC_RELAXED);
    if (by > 0 && backlog >= BACKLOG_THAT_WAKES && !lanes->has_rung) {
        lanes->has_rung = true;
        sem_post(&lanes->alarm);
    }
}

void percycle_seal_chunk(struct chunk **place) {
    if (!*place)
        return;
    (*place)->is_sealed = true;
    *place = NULL;
    change_backlog(1);
}

void percycle_swap_chunk(struct chunk **place, struct lane *lane) {
    if (*place && lanes->is_over) {
        (*place)->used = 0;
        return;
    }
    percycle_seal_chunk(place);
    struct chunk *chunk = lanes->spare;
    if (chunk)
        lanes->spare = chunk->next;
    else /* no page may fault inside a region, either now or after a fork */
        chunk = map(CHUNK_BYTES, MAP_POPULATE, MADV_WIPEONFORK);
    if (!chunk)
        return;
    *chunk = (struct chunk){.lane = lane};
    *(lanes->newest ? &lanes->newest->next : &lanes->oldest) = chunk;
    *place = lanes->newest = chunk;
}

void percycle_release_chunk(struct chunk *chunk, struct chunk *previous) {
    pthread_mutex_lock(&lanes->lock);
    *(previous ? &previous->next : &lanes->oldest) = chunk->next;
    if (lanes->newest == chunk)
        lanes->newest = previous;
    chunk->next = lanes->spare;
    lanes->spare = chunk;
    change_backlog(-1);
    pthread_mutex_unlock(&lanes->lock);
}

/* nanosleep() would be a cancellation point. */
static void nap(void) {
    syscall(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = 2000000}, NULL, 0);
}

bool percycle_is_writer_far_behind(void) {
    return __atomic_load_n(&lanes->backlog, __ATOMIC_RELAXED) >= MOST_BACKLOG + MOST_BACKLOG / 2;
}

static void await_writer(void) {
    while (__atomic_load_n(&lanes->backlog, __ATOMIC_RELAXED) >= MOST_BACKLOG &&
           !__atomic_load_n(&lanes->is_over, __ATOMIC_RELAXED))
        nap();
}

void percycle_renew_chunk(struct lane *lane, size_t level) {
    KEEP_ERRNO;
    bool had_chunk = lane->chunks[level];
    for (;; nap()) {
        sigset_t before;
        percycle_lanes_lock(&before);
        percycle_swap_chunk(&lane->chunks[level], lane);
        percycle_lanes_unlock(&before);
        /* Without memory, the one that was sealed will come back. */
        if (lane->chunks[level] || !had_chunk)
            break;
    }
    await_writer();
}

uint64_t percycle_make_up_id(void) {
    return THREAD_IDS + __atomic_add_fetch(&lanes->made_up_ids, 1, __ATOMIC_RELAXED);
}

/* The kernel's number for the thread, unless an earlier thread had it. */
static uint64_t choose_id(void) {
    uint64_t id = (uint64_t)syscall(SYS_gettid), bit = 1U << id % CHAR_BIT;
    if (!lanes->ids_taken)
        lanes->ids_taken = map(THREAD_IDS / CHAR_BIT, 0, MADV_NOHUGEPAGE);
    if (!lanes->ids_taken || id >= THREAD_IDS || lanes->ids_taken[id / CHAR_BIT] & bit)
        return percycle_make_up_id();
    lanes->ids_taken[id / CHAR_BIT] |= bit;
    return id;
}

struct lane *percycle_lane_new(struct table *table) {
    size_t bytes = sizeof(struct lane) + TABLE_NODES * sizeof(char *) + LANE_METRICS * sizeof(struct metric) +
                   FRAMES * (sizeof(struct frame) + table->counter_count * sizeof(struct frame_count));
    struct lane *lane = map(bytes, MAP_NORESERVE, MADV_NOHUGEPAGE);
    if (!lane)
        return NULL;
    *lane = (struct lane){.top = lane->frames, .table = table, .mapped_bytes = bytes, .has_new_name = true};
    lane->labels = (const char **)&lane->frames[FRAMES];
    lane->metrics = (struct metric *)&lane->labels[TABLE_NODES];
    lane->counts = (struct frame_count *)&lane->metrics[LANE_METRICS];
    memcpy(lane->shortcuts, table->shortcuts, sizeof lane->shortcuts);
    memcpy(lane->name, table->name, sizeof lane->name);

    await_writer();
    sigset_t before;
    percycle_lanes_lock(&before);
    percycle_swap_chunk(&lane->chunks[0], lane);
    if (lane->chunks[0]) {
        lane->id = choose_id();
        lane->next = lanes->first;
        lanes->first = lane;
    }
    percycle_lanes_unlock(&before);
    if (lane->chunks[0])
        return lane;
    munmap(lane, bytes);
    return NULL;
}

void percycle_lane_end(struct lane *lane) {
    sigset_t before;
    percycle_lanes_lock(&before);
    for (size_t level = 0; level < LANE_LEVELS; level++)
        percycle_seal_chunk(&lane->chunks[level]);
    lane->has_ended = true;
    change_backlog(BACKLOG_OF_ENDED_LANE);
    percycle_lanes_unlock(&before);
}

void percycle_lane_free(struct lane *lane) {
    pthread_mutex_lock(&lanes->lock);
    struct lane **link = &lanes->first;
    while (*link != lane)
        link = &(*link)->next;
    *link = lane->next;
    change_backlog(-BACKLOG_OF_ENDED_LANE);
    pthread_mutex_unlock(&lanes->lock);
    percycle_table_free(lane->table);
    munmap(lane, lane->mapped_bytes);
}

static void free_chunks(struct chunk *chunk) {
    for (struct chunk *next; chunk; chunk = next) {
        next = chunk->next;
        munmap(chunk, CHUNK_BYTES);
    }
}

void percycle_lanes_free(void) {
    while (lanes->first)
        percycle_lane_free(lanes->first);
    free_chunks(lanes->oldest);
    free_chunks(lanes->spare);
    if (lanes->ids_taken)
        munmap(lanes->ids_taken, THREAD_IDS / CHAR_BIT);
}
