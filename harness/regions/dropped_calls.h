/* Counts the calls that the library could not record as they were made. Each reason gets one warning on stderr, and a
 * count in the report. */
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

/* Counts one call, and warns of the first. On the slow path it only counts. It is safe in a signal handler. */
void percycle_dropped_calls_count(enum drop_reason reason);

/* Adds the counts to the result's list of what was dropped. */
void percycle_dropped_calls_report(struct result *result);
/* Sets the counts to 0, at a reset or in a forked child. */
void percycle_dropped_calls_clear(void);

#endif
