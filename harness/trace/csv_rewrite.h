/* Brings the rows of a CSV trace up to date with what was not known when they were written. */
#ifndef PERCYCLE_HARNESS_TRACE_CSV_REWRITE_H
#define PERCYCLE_HARNESS_TRACE_CSV_REWRITE_H

#include "harness/trace/output.h"

/* Replaces the file, in one step, by a copy that has the output's text for its header, `added_columns` more empty
 * fields in each row, and each thread's latest name. After a failure the file is as it was. */
bool percycle_trace_rewrite_csv(struct output *output, size_t added_columns);

#endif
