/* Joins stored comparisons, such as those of shards, into one. Nothing is judged again. */
#ifndef PERCYCLE_RESULTS_COMPARE_MERGE_SHARDS_H
#define PERCYCLE_RESULTS_COMPARE_MERGE_SHARDS_H

#include "base/problem.h"
#include "results/compare/comparison.h"

/* Adds `shard` to `merged`, which starts with only its empty store. The shard's texts must outlive it. Returns false if
 * the two were judged by different rules. */
bool percycle_shards_add(struct comparison *merged, const struct comparison *shard, bool is_first,
                         struct problem *problem);

/* Keeps the worst change of each ID, sorts them, and notes the shards that are missing or duplicated. */
void percycle_shards_finish(struct comparison *merged);

#endif
