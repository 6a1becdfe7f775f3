/* These tell which of this process's memory lies in huge pages. */
#ifndef PERCYCLE_COUNTERS_HUGE_PAGES_H
#define PERCYCLE_COUNTERS_HUGE_PAGES_H

#include <stddef.h>

/* Returns the size of a transparent huge page, or 0 if the kernel has none. */
size_t percycle_transparent_page_bytes(void);

/* Returns the bytes in huge pages, transparent or reserved, of the mapping that starts at `mapping`, or of the whole
 * process if that is NULL. Returns NaN if the kernel does not say. */
double percycle_huge_page_bytes(const void *mapping);

#endif
