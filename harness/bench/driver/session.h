/* One case in one worker: started, asked for batches, finished. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_SESSION_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_SESSION_H

#include "harness/bench/driver/process.h"
#include "harness/bench/driver/run_env.h"
#include "harness/gpu/pace.h"

/* A batch is short, to fit between a neighbour's bursts, but no shorter than this. With a probe every 25 us, Zen 3
 * answered the swings in load by throttling a scalar loop to half its speed. At 100 us it did not. */
#define PERCYCLE_BATCH_NS 120e3

/* A call this long hardly notices cold caches. */
#define PERCYCLE_LONG_CALL_NS 200e6

struct batches {
    struct batch_figures *items; /* here each figure is per call, and `wall_ns` per step */
    size_t count;
};

/* What is known of a case across its workers. */
struct case_run {
    const struct bench_case *spec;
    const struct program *program;
    struct result *result; /* holds the row, and all that the run keeps */
    struct row *row;       /* gets notes, metrics, and the reason for a failure or a skip, as they come */
    double spent_ns;       /* wall time, of the workers that have ended, less their waits for orders */

    const char *dumps; /* where Callgrind writes, if instructions are counted in place of cycles */
    int baton;         /* its next worker's end of a socket to the other build's, or 0 */
    bool leads;        /* it holds the baton at first */

    double memory_bytes;
    int64_t step_work[WORK_FIELDS]; /* negative if the case declared it so */
    int own_threads;
    struct numbers queue_ns; /* of a GPU case: a figure from each answer */
    double gpu_ghz;          /* its device's rated clock, or NaN */
    bool prepares, has_regions, can_hand_off;
    bool needs_warm_up;       /* false for a long kernel whose first call was like its second */
    uint64_t calls_per_batch; /* 0 until it has been sized */
    double batch_ns;          /* the wall time of such a batch, with its preparation */
};

struct session {
    struct run_env *env;
    struct case_run *run;
    struct process process;
    uint64_t began_ns, ordered_calls;
    uint64_t heard_ns, idle_ns; /* when it last answered, and how long it has waited for orders */
    bool is_open;
};

/* What to ask a worker for. See `struct order` in the worker. */
struct batch_request {
    uint64_t calls, warm_ups, batches, quiet_wanted;
    double warm_up_ns, shortest_ns, longest_ns;
    bool with_regions;
    bool relays; /* it alternates batches with the worker at the baton's other end */
};

/* Runs the body up to its loop. False if the case failed or was skipped, which its row then says, or on an interrupt.
 * The worker counts as many of `events` as fit, in their order. */
bool percycle_session_open(struct session *session, struct run_env *env, struct case_run *run,
                           const struct event_list *events);

/* The two halves of that, for workers that set up at the same time. */
bool percycle_session_start(struct session *session, struct run_env *env, struct case_run *run,
                            const struct event_list *events);
bool percycle_session_await_loop(struct session *session);

/* Appends the batches to `batches`, and returns the whole answer for the caller to free. NULL closes the session. */
struct json_object *percycle_session_measure(struct session *session, struct batch_request request, struct arena *arena,
                                             struct batches *batches);

/* The two halves of that, for workers that must have their orders at the same time. */
void percycle_session_request(struct session *session, struct batch_request request);
struct json_object *percycle_session_collect(struct session *session, struct arena *arena, struct batches *batches);

/* Finds how many calls make a batch of about `batch_ns`, unless that is known. It warms the kernel up as it does. */
bool percycle_session_size_batches(struct session *session, double batch_ns);

/* Lets the body finish, with its checks. False as for opening. */
bool percycle_session_close(struct session *session);

/* If `other` has timed out, gives `session` its time again: the wait was not its fault. */
void percycle_session_renew_deadline(struct session *session, const struct session *other);

/* The wall time since it was opened. */
double percycle_session_age_ns(const struct session *session);

/* How many copies of the body run. */
int percycle_case_copies(const struct case_run *run);

/* Whether a device times the case. It is known once a worker has reached the loop. */
bool percycle_case_is_on_gpu(const struct case_run *run);

/* Whether the row has neither failed nor been skipped. */
bool percycle_case_is_alive(const struct case_run *run);

/* The wall time that a case may take in all, or 0 for no limit. */
double percycle_options_timeout_ns(const struct run_options *options);

#endif
