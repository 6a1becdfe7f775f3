#include "harness/gpu/hsa/backend.h"

#include "harness/gpu/hsa/agent.h"
#include "harness/gpu/hsa/times.h"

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
