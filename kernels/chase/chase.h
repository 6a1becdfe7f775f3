/* Loads that each need the last one's result, over cache lines in an order that no prefetcher can guess. A step takes
 * the latency of whatever level holds the lines. Vectors do not apply. */
#ifndef KERNELS_CHASE_H
#define KERNELS_CHASE_H

#include <stddef.h>

struct chase_line {
    _Alignas(64) const struct chase_line *next;
};

/* Links `count` lines, at least one, into a single ring, and returns its start. They are written in the ring's order,
 * so a ring that no cache holds starts cold, as it would after a lap. */
const struct chase_line *chase_link(struct chase_line *lines, size_t count);

/* The line that is `steps` after `from`. */
const struct chase_line *chase(const struct chase_line *from, size_t steps);

#endif
