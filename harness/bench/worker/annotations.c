#include "harness/bench/worker/annotations.h"

#include "harness/regions/registry.h"

/* A process runs one job at a time. */
static struct job *current_job;
static struct work_amounts *current_sum;

static void add_amount(int64_t *sum, uint64_t amount) {
    if (*sum < 0 || (int64_t)amount < 0 || __builtin_add_overflow(*sum, (int64_t)amount, sum))
        *sum = -1;
}

void percycle_work_amounts_add(struct work_amounts *sum, percycle_work work) {
    add_amount(&sum->bytes_read, work.bytes_read);
    add_amount(&sum->ops, work.ops);
    add_amount(&sum->bytes_written, work.bytes_written);
}

static void add_work(percycle_work work) {
    pthread_mutex_lock(&current_job->lock);
    percycle_work_amounts_add(current_sum, work);
    pthread_mutex_unlock(&current_job->lock);
}

static void add_metric(const char *name, double value) {
    struct job *job = current_job;
    pthread_mutex_lock(&job->lock);
    percycle_figure_add(job->texts, &job->outcome.metrics, (struct figure){name, value, 1, NULL});
    pthread_mutex_unlock(&job->lock);
}

void percycle_annotations_route(struct job *job, struct work_amounts *sum) {
    static const struct muted_sink sink = {add_work, add_metric};
    current_job = job;
    current_sum = sum;
    percycle_muted_depth = 0;
    __atomic_store_n(&percycle_muted_sink, sum ? &sink : NULL, __ATOMIC_RELEASE);
}

void percycle_annotations_route_own_metrics(bool to_case) {
    percycle_metric_sink = to_case ? add_metric : NULL;
}

void percycle_annotations_report(struct run_reply *reply) {
    reply->adds_work = __atomic_exchange_n(&percycle_saw_muted_work, false, __ATOMIC_RELAXED);
    reply->adds_metrics = __atomic_exchange_n(&percycle_saw_muted_metric, false, __ATOMIC_RELAXED);
}
