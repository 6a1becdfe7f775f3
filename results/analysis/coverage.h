/* The shards and ranks that a result is made of. A file of one process names its own in its context, and a merged one
 * lists them all there, as "parts". */
#ifndef PERCYCLE_RESULTS_ANALYSIS_COVERAGE_H
#define PERCYCLE_RESULTS_ANALYSIS_COVERAGE_H

#include "results/model/result.h"

/* Lists the parts of `from` among those of `into`. */
void percycle_coverage_merge_parts(struct result *into, const struct result *from);

/* Returns whether any part of the result is a shard. */
bool percycle_coverage_has_shards(const struct result *result);

/* Replaces the notes that name missing, duplicate and mismatched parts. `fate_of_duplicates` says what became of those,
 * as in "were added up". */
void percycle_coverage_note_gaps(struct result *result, const char *fate_of_duplicates);

#endif
