#include "harness/regions/dropped_calls.h"

#include "base/problem.h"
#include "harness/regions/registry.h"
#include "harness/trace/trace.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const descriptions[MISHAPS] = {
    [MISHAP_NO_TABLE] = "calls lost for lack of memory",
    [MISHAP_IN_HANDLER] = "calls lost in a signal handler that interrupted percycle",
    [MISHAP_NULL_LABEL] = "calls with a NULL label, shown as (null)",
    [MISHAP_NO_FUNCTION] = "percycle_profile calls with no function",
    [MISHAP_STRAY_TOKEN] = "percycle_end calls with a token that is not open on their thread",
    [MISHAP_NO_REGION] = "percycle_add_work and percycle_metric calls outside any region",
    [MISHAP_BAD_METRIC] = "percycle_metric calls with no name or no finite value",
    [MISHAP_METRIC_LIMIT] = "percycle_metric calls past the limit of 4096 metrics a thread",
};

static uint64_t counts[MISHAPS];
static bool has_warned[MISHAPS];

/* percycle_say() uses the heap, which a signal handler must not. */
static void warn(enum mishap mishap) {
    char line[160];
    snprintf(line, sizeof line, "percycle: this program makes %s; the report counts them\n", descriptions[mishap]);
    percycle_write_all(STDERR_FILENO, line, strlen(line));
}

void percycle_count_mishap(enum mishap mishap) {
    __atomic_add_fetch(&counts[mishap], 1, __ATOMIC_RELAXED);
    struct visit visit;
    if (__atomic_load_n(&has_warned[mishap], __ATOMIC_RELAXED) || !percycle_enter_for_region(&visit))
        return;
    if (!__atomic_exchange_n(&has_warned[mishap], true, __ATOMIC_RELAXED))
        warn(mishap);
    percycle_leave(&visit);
}

void percycle_report_mishaps(struct result *result) {
    for (int i = 0; i < MISHAPS; i++)
        percycle_result_count_dropped(result, descriptions[i], (double)__atomic_load_n(&counts[i], __ATOMIC_RELAXED));
    percycle_trace_report_losses(result);
}

void percycle_forget_mishaps(void) {
    for (int i = 0; i < MISHAPS; i++)
        __atomic_store_n(&counts[i], 0, __ATOMIC_RELAXED);
}
