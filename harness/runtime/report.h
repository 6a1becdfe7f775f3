/* Snapshots of all the regions so far. */
#ifndef PERCYCLE_HARNESS_RUNTIME_REPORT_H
#define PERCYCLE_HARNESS_RUNTIME_REPORT_H

#include "results/model/result.h"

/* Returns the rows of every thread and the merged rows, without context or samples, for the caller to free. Returns
 * NULL without memory. */
struct result *percycle_snapshot_regions(void);

/* Writes PERCYCLE_OUT, or the table to stderr, if any region was used. */
void percycle_report_at_exit(void);

#endif
