#include "harness/regions/dropped_calls.h"

#include "base/problem.h"
#include "harness/regions/registry.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const descriptions[DROP_REASONS] = {
    [DROPPED_NO_TABLE] = "calls lost for lack of memory",
    [DROPPED_IN_HANDLER] = "calls lost in a signal handler that interrupted percycle",
    [DROPPED_NULL_LABEL] = "calls with a NULL label, shown as (null)",
    [DROPPED_NO_FUNCTION] = "percycle_profile calls with no function",
    [DROPPED_STRAY_TOKEN] = "percycle_end calls with a token that is not open on their thread",
    [DROPPED_NO_REGION] = "percycle_add_work and percycle_metric calls outside any region",
    [DROPPED_BAD_METRIC] = "percycle_metric calls with no name or no finite value",
    [DROPPED_METRIC_LIMIT] = "percycle_metric calls past the limit of 4096 metrics a thread",
};

static uint64_t counts[DROP_REASONS];
static bool has_warned[DROP_REASONS];

/* percycle_say() uses the heap, which a signal handler must not. */
static void warn(enum drop_reason reason) {
    char line[160];
    snprintf(line, sizeof line, "percycle: this program makes %s; the report counts them\n", descriptions[reason]);
    percycle_write_all(STDERR_FILENO, line, strlen(line));
}

void percycle_dropped_calls_count(enum drop_reason reason) {
    __atomic_add_fetch(&counts[reason], 1, __ATOMIC_RELAXED);
    struct slow_path slow_path;
    if (__atomic_load_n(&has_warned[reason], __ATOMIC_RELAXED) || !percycle_slow_path_enter_for_region(&slow_path))
        return;
    if (!__atomic_exchange_n(&has_warned[reason], true, __ATOMIC_RELAXED))
        warn(reason);
    percycle_slow_path_leave(&slow_path);
}

void percycle_dropped_calls_report(struct result *result) {
    for (int i = 0; i < DROP_REASONS; i++)
        percycle_result_count_dropped(result, descriptions[i], (double)__atomic_load_n(&counts[i], __ATOMIC_RELAXED));
}

void percycle_dropped_calls_clear(void) {
    for (int i = 0; i < DROP_REASONS; i++)
        __atomic_store_n(&counts[i], 0, __ATOMIC_RELAXED);
}
