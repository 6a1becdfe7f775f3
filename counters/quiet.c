#include "counters/quiet.h"

#include <math.h>

#define LOWEST_RATE 0.125
#define BIN_RATIO 1.01

enum {
    PEAK_REACH = 1, /* a peak is three bins wide */
    FLANK_BINS = 6, /* and stands well above this many bins to either side */
    FEWEST_IN_PEAK = 8
};

/* Every x86 core with two hyperthreads is at least four wide, so a lower peak is most likely a steady neighbour. */
#ifdef __x86_64__
#define NARROWEST_SMT_CORE 3.6
#else
#define NARROWEST_SMT_CORE 0.0
#endif

void percycle_quiet_record(struct quiet_history *history, double nops_per_cycle) {
    double bin = round(log(nops_per_cycle / LOWEST_RATE) / log(BIN_RATIO));
    if (bin >= 0 && bin < PERCYCLE_QUIET_BINS) {
        history->bins[(int)bin]++;
        history->readings++;
    }
}

static uint64_t readings_in(const struct quiet_history *history, int first, int last) {
    uint64_t sum = 0;
    for (int bin = first < 0 ? 0 : first; bin <= last && bin < PERCYCLE_QUIET_BINS; bin++)
        sum += history->bins[bin];
    return sum;
}

/* A core that is alone gives the same rate again and again, and a shared one gives a smear below it. So the level is
 * the highest sharp peak. The highest reading would not do: it may come from a disturbed speed estimate, or be the top
 * of the smear in a run that never saw quiet. */
double percycle_quiet_level(const struct quiet_history *history) {
    for (int bin = PERCYCLE_QUIET_BINS - 2; bin > 0; bin--) {
        uint64_t peak = readings_in(history, bin - PEAK_REACH, bin + PEAK_REACH);
        uint64_t below = readings_in(history, bin - PEAK_REACH - FLANK_BINS, bin - PEAK_REACH - 1);
        uint64_t above = readings_in(history, bin + PEAK_REACH + 1, PERCYCLE_QUIET_BINS);
        bool is_summit = history->bins[bin] >= history->bins[bin - 1] && history->bins[bin] >= history->bins[bin + 1];
        if (!is_summit || peak < FEWEST_IN_PEAK || peak < history->readings / 1000 || peak < 2 * below ||
            peak < 4 * above)
            continue;
        double level = LOWEST_RATE * pow(BIN_RATIO, bin);
        bool is_nearly_all = peak + below >= history->readings - history->readings / 20 && above <= peak / 100;
        return level >= NARROWEST_SMT_CORE || is_nearly_all ? level : 0;
    }
    return 0;
}

bool percycle_is_quiet(double nops_per_cycle, double level) {
    return level > 0 && fabs(nops_per_cycle / level - 1) <= 0.03;
}
