/* Cases whose cost differs between the passes that record their regions and the batches that give their figure. */
#include "counters/ticks.h"

#include <percycle.h>

/* A region that is off reads no clock. */
static int are_regions_on(void) {
    uint64_t before = percycle_ticks();
    PROFILE("probe", (void)0);
    return percycle_ticks() - before > SCRIPT_READ_TICKS;
}

BENCH(recorded, "percent=70,100,130") {
    double ratio = (double)percycle_arg(bench, "percent") / 100;
    PROFILE_LOOP({
        double cycles = 300000 * (are_regions_on() ? ratio : 1);
        PROFILE("most", script_spend_cycles(0.9 * cycles));
        script_spend_cycles(0.1 * cycles);
    });
}
