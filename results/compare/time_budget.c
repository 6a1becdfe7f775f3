#include "results/compare/time_budget.h"

#include <math.h>

/* With only the fewest pairs, an interval reaches out to the worst of them. So this many times more come before
 * any case's precision. */
#define MARGIN 2.0
#define EFFORT_FOR_MARGIN 0.01

/* An `effort` of 0 gives the fewest pairs, and 1 all that a case could use. Returns the total. */
static double grant(struct need *needs, size_t count, double effort, double error) {
    double total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        struct need *need = &needs[i];
        double fewest = (double)need->fewest_pairs;
        double pairs = fmax(fewest * (1 + (MARGIN - 1) * fmin(effort / EFFORT_FOR_MARGIN, 1)),
                            effort * pow(need->deviation / error, 2));
        need->granted_ns = fmax(fmin(pairs * need->pair_ns, need->most_ns), fewest * need->pair_ns);
        total_ns += need->granted_ns;
    }
    return total_ns;
}

void percycle_time_budget_share(struct need *needs, size_t count, double error, double pool_ns) {
    double low = 0, high = 1;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        if (grant(needs, count, middle, error) <= pool_ns)
            low = middle;
        else
            high = middle;
    }
    grant(needs, count, low, error);
}
