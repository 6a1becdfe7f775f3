/* The timed pass does nothing around the calls. Its reply adds the events that the meters have counted, and whether
 * other threads had work. */
#include "counters/ticks.h"
#include "harness/bench/worker/passes.h"
#include "harness/regions/registry.h"

#include <math.h>

/* A worker runs one case, and only its leader comes here. */
static struct cpu_time_bounds others_before;

static void watch_other_threads(struct job *job) {
    (void)job;
    others_before = percycle_other_threads_cpu_time();
}

/* The batches in which no read of a counter had to start over stand for all. */
static double event_total(const struct request_totals *totals, size_t event) {
    const struct event_sums *sums = totals->exact_events.batches ? &totals->exact_events : &totals->other_events;
    return sums->counts[event] / (double)sums->batches * (double)totals->batches.count;
}

static void add_scaled(const struct job *job, struct run_reply *reply, struct arena *arena) {
    for (size_t measure = MEASURE_CYCLES; measure < job->members[0].meter.measure_count; measure++) {
        bool was_scaled = false;
        for (int i = 0; i < job->start.threads; i++)
            was_scaled |= job->members[i].meter.was_scaled[measure];
        if (was_scaled)
            ARENA_APPEND(arena, reply->scaled_events,
                         measure == MEASURE_CYCLES ? "cycles"
                                                   : job->plan.list.events[measure - MEASURE_FIRST_EVENT].name);
    }
}

static void add_events(struct job *job, struct run_reply *reply, struct arena *arena) {
    add_scaled(job, reply, arena);
    for (size_t i = 0; i < job->plan.list.count; i++) {
        const char *name = job->plan.list.events[i].name;
        enum event_state state = job->plan.states[i];
        double total = event_total(&job->totals, i);
        bool stayed_at_zero = job->members[0].end.counts[MEASURE_FIRST_EVENT + i].value == 0 && total <= 0;
        if (state == EVENT_ABSENT || (state == EVENT_UNPROVEN && stayed_at_zero))
            ARENA_APPEND(arena, reply->absent_events, (struct named_text){name, job->plan.whys[i]});
        else if (state != EVENT_DEFERRED && isnan(total))
            ARENA_APPEND(arena, reply->absent_events,
                         (struct named_text){name, "its counter was closed, or lost its place on the PMU"});
        else if (state != EVENT_DEFERRED)
            ARENA_APPEND(arena, reply->events, (struct named_number){name, fmax(total, 0)});
    }
    reply->uses_threads = percycle_others_were_busy(others_before, (double)(percycle_now_ns() - job->totals.began_ns));
    reply->has_regions = __atomic_load_n(&percycle_saw_muted_region, __ATOMIC_RELAXED);
}

/* The regions of the set-up are no child rows. */
static void forget_muted_regions(percycle_bench *bench) {
    (void)bench;
    __atomic_store_n(&percycle_saw_muted_region, false, __ATOMIC_RELAXED);
}

const struct worker_pass percycle_worker_pass_timed = {
    .enter_loop = forget_muted_regions, .begin_request = watch_other_threads, .finish_reply = add_events};
