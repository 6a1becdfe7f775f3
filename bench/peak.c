#include "kernels/peak/peak.h"

#include "bench/suite.h"

static void measure(percycle_bench *bench, enum isa isa) {
    enum { LAPS = 200 }; /* enough to hide the start and the final sum */
    peak_kernel *kernel = peak_variant(percycle_arg_text(bench, "type"), isa);
    percycle_check(bench, kernel, "axis 'type' takes float, double or int8");
    CHECK_VARIANT(peak_is_right(kernel, LAPS));
    PROFILE_LOOP(PERCYCLE_KEEP(kernel(LAPS)), .ops = 2 * LAPS * PEAK_LAP);
}

BENCH_VARIANTS(peak, measure, "type=float,double,int8", "type=float")
