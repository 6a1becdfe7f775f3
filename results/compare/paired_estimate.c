#include "results/compare/paired_estimate.h"

#include "results/model/samples.h"

#include <math.h>

/* Means hold every interruption, so a smaller gap to the typical ratio says little. */
#define NOTABLE_GAP 0.05

static double log_ratio(double old, double new) {
    /* A figure can be 0 once the timer's own cost is taken out. */
    const double least = 1e-3;
    return log(fmax(new, least) / fmax(old, least));
}

void percycle_metric_samples_add(struct metric_samples *samples, const struct turn_figures sides[static SIDES],
                                 size_t turns, struct arena *arena) {
    struct arena scratch = {0};
    struct numbers logs = {0};
    for (size_t turn = 0; turn < turns; turn++)
        ARENA_APPEND(&scratch, logs, log_ratio(sides[SIDE_OLD].turns.items[turn], sides[SIDE_NEW].turns.items[turn]));
    ARENA_APPEND(arena, samples->typical.logs, percycle_middle_mean(logs.items, logs.count));
    arena->failed |= !percycle_arena_free(&scratch);
    double means[SIDES];
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        ARENA_APPEND(arena, samples->typical.values[side], percycle_median(sides[side].turns.items, turns));
        means[side] = percycle_moments(sides[side].batches.items, sides[side].batches.count).mean;
        ARENA_APPEND(arena, samples->mean.values[side], means[side]);
    }
    ARENA_APPEND(arena, samples->mean.logs, log_ratio(means[SIDE_OLD], means[SIDE_NEW]));
}

static struct paired_estimate estimate_from(const struct ratio_series *series, double risk, double threshold) {
    const struct numbers *logs = &series->logs, *old = &series->values[SIDE_OLD];
    struct estimate shift = percycle_alternating_estimate(logs->items, logs->count, risk);
    /* A case too slow for enough pairs must still be able to fail the gate. */
    bool is_short = isnan(shift.interval.low) && risk > 0;
    if (is_short)
        shift = percycle_moderated_estimate(logs->items, logs->count, PERCYCLE_ASSUMED_DEVIATION, risk);
    struct paired_estimate estimate = {.old_value = percycle_median(old->items, old->count),
                                       .ratio = exp(shift.centre),
                                       .interval = {exp(shift.interval.low), exp(shift.interval.high)},
                                       .verdict = VERDICT_INCONCLUSIVE};
    if (!isnan(shift.interval.low))
        estimate.verdict = percycle_verdict_of(estimate.ratio, estimate.interval, threshold);
    return estimate;
}

struct paired_estimate percycle_estimate_ratio(const struct metric_samples *samples, double risk, double threshold) {
    struct paired_estimate typical = estimate_from(&samples->typical, risk, threshold);
    struct paired_estimate mean = estimate_from(&samples->mean, risk, threshold);
    typical.means_stray = mean.means_stray = fabs(log(mean.ratio / typical.ratio)) > log1p(NOTABLE_GAP);
    mean.is_of_means =
        mean.means_stray && (mean.interval.low > typical.interval.high || mean.interval.high < typical.interval.low);
    if (mean.means_stray && typical.verdict == VERDICT_SAME && mean.verdict == VERDICT_SLOWER)
        typical.verdict = VERDICT_INCONCLUSIVE;
    typical.mean_ratio = mean.ratio;
    return mean.is_of_means ? mean : typical;
}
