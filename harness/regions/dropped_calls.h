/* Calls that the library could not record as they were made. Each kind gets one warning, and a count in the report. */
#ifndef PERCYCLE_HARNESS_REGIONS_DROPPED_CALLS_H
#define PERCYCLE_HARNESS_REGIONS_DROPPED_CALLS_H

#include "results/model/result.h"

enum drop_reason {
    DROPPED_NO_TABLE,
    DROPPED_IN_HANDLER,
    DROPPED_NULL_LABEL,
    DROPPED_NO_FUNCTION,
    DROPPED_STRAY_TOKEN,
    DROPPED_NO_REGION,
    DROPPED_BAD_METRIC,
    DROPPED_METRIC_LIMIT,
    DROP_REASONS
};

/* During a visit it only counts. */
void percycle_dropped_calls_count(enum drop_reason reason);

/* Also counts what is missing from the trace, which a reset does not forget. */
void percycle_dropped_calls_report(struct result *result);
void percycle_dropped_calls_clear(void);

#endif
