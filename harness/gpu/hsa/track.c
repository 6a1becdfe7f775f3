#include "harness/gpu/hsa/backend.h"

#include "counters/ticks.h"
#include "harness/gpu/hsa/agent.h"
#include "harness/gpu/hsa/times.h"
#include "harness/gpu/record.h"

static bool join(uint64_t *rate, struct problem *problem) {
    return percycle_hsa_attach(problem) && percycle_hsa_read_tick_rate(rate, problem);
}

bool percycle_hsa_describe_agent(uint64_t agent, struct gpu_facts *facts, struct problem *problem) {
    uint64_t rate;
    return join(&rate, problem) && percycle_hsa_read_facts((hsa_agent_t){agent}, facts, problem);
}

bool percycle_hsa_read_times(uint64_t agent, uint64_t signal, struct gpu_times *times, struct problem *problem) {
    uint64_t rate;
    *times = (struct gpu_times){0};
    if (!join(&rate, problem))
        return false;
    if (!signal)
        return PROBLEM(problem, "the dispatch has no completion signal, which is where its times are kept");
    long long value = percycle_hsa.signal_load_scacquire((hsa_signal_t){signal});
    if (value > 0)
        return PROBLEM(problem, "the dispatch has not completed, or its signal has been reused: it is %lld", value);
    if (value < 0)
        return PROBLEM(problem, "the dispatch failed, or its signal did not start at 1: it is %lld", value);
    return percycle_hsa_time_dispatch((hsa_agent_t){agent}, (hsa_signal_t){signal}, rate, times, problem);
}

bool percycle_hsa_read_clock(uint64_t *ns) {
    struct problem ignored;
    uint64_t rate;
    *ns = join(&rate, &ignored) ? percycle_hsa_now_ns(rate) : 0;
    return *ns > 0;
}

void percycle_hsa_track(struct gpu_record *record, struct gpu_handles handles) {
    uint64_t agent = handles.agent, signal = handles.signal;
    struct queue_key key = {percycle_hsa_backend.name, agent, 0};
    struct known_queue *queue = percycle_gpu_queue_find(key);
    struct problem problem;
    struct gpu_facts facts = {0};
    struct gpu_times times = {0};
    bool is_known = queue || percycle_hsa_describe_agent(agent, &facts, &problem);
    if (is_known && !queue)
        queue = percycle_gpu_queue_add(key, &facts);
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
