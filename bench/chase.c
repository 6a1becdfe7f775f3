/* A load counts as an op, so the latency is 1 / (ops per cycle). A call has 1000, so it is also in Cycles/call. */
#include "kernels/chase/chase.h"

#include <percycle.h>

BENCH(chase, "bytes=@L1/2,@L2/2,@L2*4,@L3/4,@memory") {
    enum { STEPS = 1000, WARM_LAPS = 3, MOST_WARMED_LINES = 1 << 18 };
    size_t bytes = percycle_arg(bench, "bytes"), count = bytes / sizeof(struct chase_line);
    percycle_check(bench, count > 0, "it needs at least one line, of %zu bytes", sizeof(struct chase_line));
    const struct chase_line *line = chase_link(percycle_alloc(bench, bytes), count);
    /* A last cache may not keep a line that it has seen only once, and a lap can outlast the driver's warm-up. */
    line = chase(line, count <= MOST_WARMED_LINES ? WARM_LAPS * count : 0);
    PROFILE_LOOP(line = chase(line, STEPS), .bytes_read = STEPS * sizeof(void *), .ops = STEPS);
    PERCYCLE_KEEP(line);
}
