#include "harness/bench/worker/meter.h"

#include "counters/cpu_time.h"
#include "counters/refusal.h"
#include "counters/self_test.h"
#include "counters/ticks.h"

#include <math.h>
#include <stdio.h>

static enum event_state try_event(struct counter *counter, const struct event *event, bool is_first, char *why) {
    int error = percycle_counter_open(counter, event, 0);
    if (error) {
        snprintf(why, PERCYCLE_REASON_SIZE, "%s", percycle_explain_refusal("", error).reason);
        return EVENT_ABSENT;
    }
    enum self_test verdict = percycle_self_test(counter, event, why);
    /* An event that has had to wait, however briefly, does not fit beside the others. */
    if (verdict != SELF_TEST_WRONG && counter->takes_turns && !is_first)
        verdict = SELF_TEST_NO_ROOM;
    if (verdict == SELF_TEST_PASSED || verdict == SELF_TEST_SILENT)
        return verdict == SELF_TEST_PASSED ? EVENT_COUNTED : EVENT_UNPROVEN;
    percycle_counter_close(counter);
    return verdict == SELF_TEST_NO_ROOM && !is_first ? EVENT_DEFERRED : EVENT_ABSENT;
}

void percycle_meter_plan_events(struct event_plan *plan, bool uses_pmu) {
    struct meter trial = {.measure_count = MEASURE_FIRST_EVENT + plan->list.count};
    if (uses_pmu && plan->list.count > 0)
        percycle_counter_open(&trial.counters[MEASURE_CYCLES], &percycle_cycles_event, COUNTER_PINNED);
    bool is_first = true;
    for (size_t i = 0; i < plan->list.count; i++) {
        const struct event *event = &plan->list.events[i];
        plan->states[i] = try_event(&trial.counters[MEASURE_FIRST_EVENT + i], event, is_first, plan->whys[i]);
        is_first &= plan->states[i] == EVENT_ABSENT || !percycle_event_is_hardware(event);
    }
    percycle_meter_close(&trial);
}

int percycle_meter_open(struct meter *meter, const struct event_plan *plan, bool uses_pmu, bool is_shared) {
    *meter = (struct meter){.measure_count = MEASURE_FIRST_EVENT + plan->list.count, .is_shared = is_shared};
    unsigned options = is_shared ? COUNTER_INHERITED : 0;
    int error = 0;
    if (uses_pmu)
        error =
            percycle_counter_open(&meter->counters[MEASURE_CYCLES], &percycle_cycles_event, options | COUNTER_PINNED);
    for (size_t i = 0; !error && i < plan->list.count; i++)
        if (plan->states[i] == EVENT_COUNTED || plan->states[i] == EVENT_UNPROVEN)
            error = percycle_counter_open(&meter->counters[MEASURE_FIRST_EVENT + i], &plan->list.events[i], options);
    return error;
}

void percycle_meter_close(struct meter *meter) {
    for (size_t i = 0; i < meter->measure_count; i++)
        percycle_counter_close(&meter->counters[i]);
}

static inline void read_measure(struct meter *meter, struct reading *reading, size_t measure) {
    if (meter->counters[measure].source)
        reading->counts[measure] = percycle_counter_read(&meter->counters[measure]);
    else if (measure == MEASURE_CYCLES && meter->is_shared && !meter->callgrind)
        reading->counts[measure].value = percycle_process_cpu_ns();
}

void percycle_meter_start(struct meter *meter, struct reading *reading) {
    for (size_t measure = meter->measure_count; measure-- > MEASURE_FIRST_EVENT;)
        read_measure(meter, reading, measure);
    if (meter->callgrind)
        percycle_callgrind_start();
    percycle_fence();
    read_measure(meter, reading, MEASURE_CYCLES);
    reading->counts[MEASURE_TICKS].value = percycle_ticks();
    percycle_fence();
}

void percycle_meter_stop(struct meter *meter, struct reading *reading) {
    percycle_fence();
    reading->counts[MEASURE_TICKS].value = percycle_ticks();
    for (size_t measure = MEASURE_CYCLES; measure < meter->measure_count; measure++)
        read_measure(meter, reading, measure);
    if (meter->callgrind)
        meter->counters[MEASURE_CYCLES].broken |=
            !percycle_callgrind_stop(meter->callgrind, &reading->counts[MEASURE_CYCLES].value);
}

bool percycle_meter_started_over(struct meter *meter) {
    bool any = false;
    for (size_t measure = MEASURE_CYCLES; measure < meter->measure_count; measure++) {
        any |= meter->counters[measure].started_over;
        meter->counters[measure].started_over = false;
    }
    return any;
}

double percycle_meter_difference(struct meter *meter, const struct reading *start, const struct reading *end,
                                 size_t measure) {
    const struct count *from = &start->counts[measure], *to = &end->counts[measure];
    if (meter->counters[measure].broken)
        return NAN;
    double counted = (double)(to->value - from->value);
    uint64_t enabled = to->enabled - from->enabled, running = to->running - from->running;
    if (enabled == running)
        return counted;
    meter->was_scaled[measure] = true;
    return running ? counted * (double)enabled / (double)running : NAN;
}
