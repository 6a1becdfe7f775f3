/* These give a case what its body and its kernel report through percycle_add_work() and percycle_metric(). */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_ANNOTATIONS_H
#define PERCYCLE_HARNESS_BENCH_WORKER_ANNOTATIONS_H

#include "harness/bench/worker/job.h"

/* From now on, what any thread reports outside a region of its own goes to `job`, with the work in `sum`. With a NULL
 * `sum` it is only noticed, which keeps it cheap. Call this while no kernel runs. */
void percycle_annotations_route(struct job *job, struct work_amounts *sum);

/* Sends this thread's metrics to its case, even those from inside a region, or ends that. */
void percycle_annotations_route_own_metrics(bool to_case);

/* Says in the reply which of the two have been noticed since the last reply. */
void percycle_annotations_report(struct run_reply *reply);

/* Adds `work` to `sum`. An amount stays at -1 once one was negative, or has overflowed it. */
void percycle_work_amounts_add(struct work_amounts *sum, percycle_work work);

#endif
