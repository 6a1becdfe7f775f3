/* With --shard I/N, a run takes one of N shares of the cases. */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_SHARD_H
#define PERCYCLE_HARNESS_BENCH_CASES_SHARD_H

#include "base/problem.h"

struct shard {
    int index; /* from 1 */
    int count; /* 0 without --shard */
};

/* Takes the flag's value. 0/N is N/N, so that a matrix may count from 0 or from 1. */
bool percycle_take_shard(void *shard, const char *value, struct problem *problem);

/* Returns whether the case is in the shard. That depends on its ID alone, since another machine, release or filter may
 * have other cases around it. */
bool percycle_shard_holds(struct shard shard, const char *id);

/* Says on stderr that the shard has no case. */
void percycle_shard_say_empty(const char *speaker, struct shard shard);

#endif
