/* Takes memory out of every cache level. */
#ifndef PERCYCLE_COUNTERS_EVICT_H
#define PERCYCLE_COUNTERS_EVICT_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether user space has an instruction for it, as on x86-64 and arm64. */
bool percycle_can_evict(void);

/* Returns once the lines have left. `start` is aligned to a cache line. */
void percycle_evict(const void *start, size_t bytes);

#endif
