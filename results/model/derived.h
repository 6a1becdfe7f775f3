/* Figures that follow from a row's own. Each is NaN where what it needs was not measured. */
#ifndef PERCYCLE_RESULTS_MODEL_DERIVED_H
#define PERCYCLE_RESULTS_MODEL_DERIVED_H

#include "results/model/result.h"

double percycle_row_work_per_call(const struct row *row, enum work_field field);

/* Work per cycle of the row's clock. */
double percycle_row_rate(const struct row *row, enum work_field field);

/* Bytes read and written, and ops, per nanosecond of the row's own time: GB/s and Gop/s. */
double percycle_row_bytes_per_ns(const struct row *row);
double percycle_row_ops_per_ns(const struct row *row);

/* The whole team's work per nanosecond of wall time. */
double percycle_row_team_rate(const struct row *row, enum work_field field);

/* The bytes that all copies of a case most likely work in. */
double percycle_row_working_set(const struct row *row);

/* The same, were every call to touch the same bytes, and to write in place of what it reads. */
double percycle_row_least_working_set(const struct row *row);

double percycle_row_ipc(const struct row *row);

/* The cycles of all the row's calls. */
double percycle_row_total_cycles(const struct row *row);

/* The same, summed over its children. For a tree's root that is the whole tree, less its GPU rows. */
double percycle_row_children_cycles(const struct row *row);

/* A region's cycles outside its children. */
double percycle_row_self_cycles(const struct row *row);

/* The spread between processes, of cycles or else of time. */
double percycle_row_spread(const struct row *row);

/* The top-level row above it, or itself. */
const struct row *percycle_row_top(const struct row *row);

/* False for a benchmark's child row, which only explains its case. */
bool percycle_row_gates(const struct row *row);

/* How many threads run the row's code side by side. Every copy of a case runs its child rows too. */
double percycle_row_threads_running(const struct row *row);

bool percycle_row_has_figures(const struct row *row);
bool percycle_row_has_roofline(const struct row *row);

/* Whether its figures are means over all its calls, as a region's are, and not medians of its samples. */
bool percycle_row_holds_means(const struct row *row);

const struct param *percycle_row_find_param(const struct row *row, const char *name);
bool percycle_row_has_param(const struct row *row, const char *name);

/* The share of the samples that were taken on a quiet core. */
double percycle_row_quiet_share(const struct row *row);

/* The median of those samples' cycles. */
double percycle_row_quiet_cycles(const struct row *row);

/* Samples without quiet must be this much above the quiet ones to count as disturbed. */
#define PERCYCLE_NOTABLE_DISTURBANCE 1.02

/* Whether a busy neighbour may have raised the row's figure: most samples had no quiet, and those that had, if any, are
 * lower. */
bool percycle_row_is_disturbed(const struct row *row);

#endif
