/* An axis may have sizes that follow this machine's caches, such as "@L1/2", "@L2*4/8", "@memory". */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_CACHE_SIZES_H
#define PERCYCLE_HARNESS_BENCH_CASES_CACHE_SIZES_H

#include "counters/topology.h"

/* Returns the cache that holds data at that level, or NULL if there is none of known size. */
const struct cache *percycle_cache_at_level(const struct topology *topology, int level);

/* Returns the size of a working set that lies in memory, if nothing else uses the caches. */
uint64_t percycle_cache_size_beyond_all(const struct topology *topology);

/* Returns whether `text` starts like such a size. */
bool percycle_cache_size_is_meant(const char *text);

/* Returns false if `text` does not go on like one. It sets `*size` to 0 if the machine has no such cache. */
bool percycle_cache_size_parse(const char *text, uint64_t *size);

#endif
