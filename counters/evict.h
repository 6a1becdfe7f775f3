/* Takes memory out of every cache level. */
#ifndef PERCYCLE_COUNTERS_EVICT_H
#define PERCYCLE_COUNTERS_EVICT_H

#include <stdbool.h>
#include <stddef.h>

/* x86-64 and arm64 have an instruction for it that user space may run. */
bool percycle_can_evict(void);

/* Returns once the lines have left. `start` is aligned to a cache line. */
void percycle_evict(const void *start, size_t bytes);

#endif
