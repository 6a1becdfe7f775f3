/* The public calls that take over a program's own launches. */
#include "base/keep_errno.h"
#include "counters/ticks.h"
#include "harness/gpu/hsa/backend.h"
#include "harness/gpu/opencl/backend.h"
#include "harness/gpu/pace.h"
#include "harness/gpu/record.h"

#include <percycle/gpu_track.h>

#ifdef PERCYCLE_HAS_HSA
static void read_hsa_dispatch(struct gpu_record *record, uint64_t agent, uint64_t signal) {
    struct queue_key key = {percycle_hsa_backend.name, agent, 0};
    struct known_queue *queue = percycle_gpu_queue_find(key);
    struct problem problem;
    struct gpu_facts facts = {0};
    struct gpu_times times = {0};
    bool is_known = queue || percycle_hsa_describe_agent(agent, &facts, &problem);
    queue = is_known && !queue ? percycle_gpu_queue_add(key, &facts) : queue;
    record->command = "kernel";
    if (!is_known || !percycle_hsa_read_times(agent, signal, &times, &problem)) {
        record->at_launch.host_ns = percycle_now_ns();
        percycle_gpu_record_fail(record, queue, problem.text);
        return;
    }
    if (record->thread && !percycle_hsa_read_clock(&record->at_end.device_ns))
        record->at_end.device_ns = times.end;
    record->at_end.host_ns = percycle_now_ns();
    percycle_gpu_record_finish(record, queue, &times);
}
#else
static void read_hsa_dispatch(struct gpu_record *record, uint64_t agent, uint64_t signal) {
    (void)agent, (void)signal;
    percycle_gpu_record_fail(record, NULL, "percycle was built without the hsa back end");
}
#endif

#ifndef PERCYCLE_HAS_OPENCL
void percycle_cl_track(const struct gpu_record *record, void *event) {
    (void)event;
    percycle_gpu_record_fail(record, NULL, "percycle was built without the opencl back end");
}

size_t percycle_cl_flush(uint64_t deadline_ns) {
    return (void)deadline_ns, 0;
}
#endif

void percycle_track_hsa(const char *label, uint64_t agent, uint64_t signal, percycle_work work) {
    KEEP_ERRNO;
    struct gpu_record record;
    if (percycle_gpu_record_begin(&record, label, work))
        read_hsa_dispatch(&record, agent, signal);
}

void percycle_track_cl(const char *label, void *event, percycle_work work) {
    uint64_t now_ns = percycle_now_ns();
    KEEP_ERRNO;
    struct gpu_record record;
    if (percycle_gpu_record_begin(&record, label, work)) {
        record.at_launch.host_ns = now_ns;
        percycle_cl_track(&record, event);
    }
}

size_t percycle_gpu_flush(uint64_t timeout_ns) {
    KEEP_ERRNO;
    return percycle_cl_flush(percycle_ns_from_now(timeout_ns));
}
