/* What a worker knows of the case that it runs. Each copy of the body is a member; the first leads, and alone talks to
 * the driver. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_JOB_H
#define PERCYCLE_HARNESS_BENCH_WORKER_JOB_H

#include "counters/estimate.h"
#include "harness/bench/cases/benchmark_list.h"
#include "harness/bench/protocol/channel.h"
#include "harness/bench/worker/meter.h"
#include "harness/bench/worker/peer_socket.h"
#include "results/model/result.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdalign.h>

/* What the driver has asked for: batches of `calls` calls, until every limit is met. */
struct order {
    uint64_t calls;
    uint64_t warm_ups; /* batches to discard */
    double warm_up_ns; /* and more of them, until this time has passed */
    uint64_t fewest_batches;
    double shortest_ns; /* measure at least this long */
    double longest_ns;  /* and wait no longer than this for `quiet_wanted` quiet batches */
    double quiet_level;
    uint64_t quiet_wanted;
    bool with_regions;
    bool relays; /* each batch waits for the baton */
    bool is_finish;
};

struct event_sums {
    double counts[PERCYCLE_MAX_EVENTS];
    uint64_t batches;
};

/* The figures of the order so far. */
struct answer {
    struct arena arena;
    struct {
        struct batch_figures *items;
        size_t count;
    } batches;
    uint64_t began_ns, quiet_batches;
    struct event_sums exact_events, other_events;
    double speed_sum; /* in GHz, over the batches */
    struct numbers queue_ns;
};

struct buffer {
    char *start;
    size_t bytes, usable_bytes;
    void *mapping;
    size_t mapped_bytes;
};

/* A call of the statement is timed in a slice, and the two empty slices before it show what timing costs. */
enum stage {
    STAGE_BEFORE_LOOP,
    STAGE_STARTING,
    STAGE_LEARNING,
    STAGE_WARMING,
    STAGE_EMPTY,
    STAGE_CALLS,
    STAGE_AFTER_LOOP
};

struct percycle_bench {
    alignas(128) struct job *job; /* members must not share a cache line */
    int index;
    pthread_t thread;
    jmp_buf exit_point;
    struct arena arena;
    struct {
        struct buffer *items;
        size_t count;
    } buffers;
    struct {
        struct percycle_gpu **items;
        size_t count;
    } gpus;
    void (*before_each)(void *);
    void *before_each_argument;
    percycle_work work;

    enum stage stage;
    struct meter meter;
    struct reading start, end;
    uint64_t first_tick, last_tick;      /* of the latest slice with calls */
    double costs[MEASURES];              /* of timing a slice */
    double sums[MEASURES];               /* of this batch */
    bool slice_is_exact, batch_is_exact; /* no read of a counter in it had to start over */
    uint64_t empty_slices, calls_left, switches_before;
    percycle_token region;
    struct probe probe; /* taken after the last batch */
    double speed, nops; /* of the batch that has just ended */
};

struct job {
    struct channel *channel;
    const struct json_object *request;
    const struct benchmark *benchmark;
    bool uses_pmu, cold;
    struct peer_socket baton;
    struct callgrind callgrind;
    double memory_before; /* in bytes, before the body began */
    struct event_plan plan;
    int thread_count, own_threads;
    struct percycle_bench *members;

    struct order order;
    struct answer answer;
    double batch_wall_ticks;
    uint64_t batches_made;
    uint64_t deadline_ns; /* for a wait on a GPU, or 0 */

    /* Of a GPU loop. */
    struct {
        const struct percycle_gpu *device; /* NULL for any other */
        struct batch_figures batch;
        double queue_ns;
    } gpu;

    /* The barrier. Once a member has left, the team is broken and nobody waits. */
    alignas(128) unsigned arrived, generation;
    bool is_broken;

    pthread_mutex_t lock; /* for the outcome */
    struct result *texts;
    struct row outcome; /* its error, skipped, notes and metrics */
};

/* Whether the case has failed or been skipped. */
bool percycle_job_is_over(struct job *job);

#endif
