/* Calls that the library could not record as they were made. Each kind gets one warning, and a count in the report. */
#ifndef PERCYCLE_HARNESS_REGIONS_DROPPED_CALLS_H
#define PERCYCLE_HARNESS_REGIONS_DROPPED_CALLS_H

#include "results/model/result.h"

enum mishap {
    MISHAP_NO_TABLE,
    MISHAP_IN_HANDLER,
    MISHAP_NULL_LABEL,
    MISHAP_NO_FUNCTION,
    MISHAP_STRAY_TOKEN,
    MISHAP_NO_REGION,
    MISHAP_BAD_METRIC,
    MISHAP_METRIC_LIMIT,
    MISHAPS
};

/* During a visit it only counts. */
void percycle_count_mishap(enum mishap mishap);

/* Also counts what is missing from the trace, which a reset does not forget. */
void percycle_report_mishaps(struct result *result);
void percycle_forget_mishaps(void);

#endif
