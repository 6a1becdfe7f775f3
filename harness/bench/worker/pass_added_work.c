/* The added-work pass counts what the loop's calls give to percycle_add_work() and percycle_metric(). */
#include "harness/bench/worker/annotations.h"
#include "harness/bench/worker/passes.h"

static void start_counting(struct job *job) {
    percycle_annotations_route(job, &job->work_in_loop);
}

static void report_work(struct job *job, struct run_reply *reply, struct arena *arena) {
    (void)arena;
    reply->added_work = job->work_in_loop;
    job->work_in_loop = (struct work_amounts){0};
}

const struct worker_pass percycle_worker_pass_added_work = {.begin_request = start_counting,
                                                            .finish_reply = report_work};
