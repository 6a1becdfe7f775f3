/* Adds rows up, for threads in one tree and for files in one result. The order of merging does not matter. */
#ifndef PERCYCLE_RESULTS_MERGE_MERGE_H
#define PERCYCLE_RESULTS_MERGE_MERGE_H

#include "results/model/result.h"

/* Adds the fields of `from`, which may belong to another result, to `into`, each by its merge rule. */
void percycle_merge_row(struct result *result, struct row *into, const struct row *from);

/* Merges every row below `from` into the row of the same path below `into`, which is NULL for the top level. */
void percycle_merge_children(struct result *result, struct tree *tree, struct row *into, const struct row *from);

/* Merges the rows, notes and dropped counts of `from`, but not its context. It lists the threads of `from` too, with
 * `thread_prefix` before their names. */
void percycle_merge_result(struct result *into, const struct result *from, const char *thread_prefix);

/* Gives a merged case the medians of its samples, and leaves any other row as it is. Call it after the last merge. */
void percycle_merge_take_medians(struct row *row);

#endif
