#include "harness/gpu/hsa/times.h"

/* ROCr aims to map the GPU's clock to within 0.5 us, from samples that may be off by 4 us. */
enum { MAPPING_ERROR_NS = 10000 };

static uint64_t to_ns(uint64_t ticks, uint64_t rate) {
    const uint64_t second = 1000000000;
    return ticks / rate * second + ticks % rate * second / rate;
}

bool percycle_hsa_read_tick_rate(uint64_t *rate, struct problem *problem) {
    hsa_status_t status = percycle_hsa.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, rate);
    if (status == HSA_STATUS_ERROR_NOT_INITIALIZED)
        return PROBLEM(problem, "the HSA runtime has not been started, or has been shut down");
    return percycle_hsa_check(status, "read the HSA clock's rate", problem) &&
           (*rate > 0 || PROBLEM(problem, "the HSA clock has a rate of 0"));
}

uint64_t percycle_hsa_now_ns(uint64_t rate) {
    uint64_t ticks = 0;
    percycle_hsa.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
    return to_ns(ticks, rate);
}

/* A signal that was never stamped holds two zeros. Newer releases pass them on. Older ones map them to the system clock
 * like any other tick, which gives a time that looks real. */
static bool were_stamped(hsa_agent_t gpu, uint64_t start, uint64_t end) {
    if (start == 0 || start != end)
        return start > 0 && start < end;
    uint64_t tick_zero = start;
    percycle_hsa.amd_profiling_convert_tick_to_system_domain(gpu, 0, &tick_zero);
    return start != tick_zero;
}

static bool take_stamps(hsa_agent_t gpu, uint64_t start, uint64_t end, uint64_t rate, struct gpu_times *times) {
    if (!were_stamped(gpu, start, end))
        return false;
    times->start = to_ns(start, rate);
    times->end = times->start + to_ns(end - start, rate);
    return true;
}

bool percycle_hsa_time_dispatch(hsa_agent_t gpu, hsa_signal_t signal, uint64_t rate, struct gpu_times *times,
                                struct problem *problem) {
    hsa_amd_profiling_dispatch_time_t stamps = {0};
    return percycle_hsa_check(percycle_hsa.amd_profiling_get_dispatch_time(gpu, signal, &stamps),
                              "read the dispatch's times", problem) &&
           (take_stamps(gpu, stamps.start, stamps.end, rate, times) ||
            PROBLEM(problem, "the dispatch has no times: its queue needs profiling, which "
                             "hsa_amd_profiling_set_profiler_enabled turns on"));
}

bool percycle_hsa_time_copy(hsa_agent_t gpu, hsa_signal_t signal, uint64_t rate, struct gpu_times *times) {
    hsa_amd_profiling_async_copy_time_t stamps = {0};
    return percycle_hsa.amd_profiling_get_async_copy_time(signal, &stamps) == HSA_STATUS_SUCCESS &&
           take_stamps(gpu, stamps.start, stamps.end, rate, times);
}

void percycle_hsa_order_times(struct gpu_times *times) {
    /* Beyond that error the two clocks do not agree, and the wait is unknown. */
    if (times->submitted > times->start + MAPPING_ERROR_NS)
        times->submitted = 0;
    if (times->submitted > times->start)
        times->submitted = times->start;
    if (times->queued > times->submitted)
        times->queued = times->submitted;
}
