/* Adds rows up: threads into one tree, and files into one result. The order of merging does not matter. */
#ifndef PERCYCLE_RESULTS_ANALYSIS_MERGE_H
#define PERCYCLE_RESULTS_ANALYSIS_MERGE_H

#include "results/model/result.h"

/* Adds the figures of `from`, which may belong to another result. Totals are summed and samples are pooled. The figures
 * of a region or of tracked launches stay means, and a benchmark's await percycle_merge_finish(). */
void percycle_merge_row(struct result *result, struct row *into, const struct row *from);

/* Merges every row below `from` into the row of the same path below `into`, which is NULL for the top level. */
void percycle_merge_children(struct result *result, struct tree *tree, struct row *into, const struct row *from);

/* Merges rows and notes, and lists the threads of `from` too, their names behind `thread_prefix`. The context keeps
 * each key's first value, with a note for each of CPU, clock, compiler, caches and peaks that differs, and lists the
 * shards and ranks.
 */
void percycle_merge_result(struct result *into, const struct result *from, const char *thread_prefix);

/* Call it after the last merge: it does all the sorting. Benchmarks get the medians of their pooled samples, and their
 * child rows keep their shares; a rank's runs become one entry, and rows that were scattered over shards are put in
 * order. */
void percycle_merge_finish(struct result *result);

#endif
