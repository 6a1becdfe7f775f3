#include "results/statistics/paired_estimate.h"

#include "results/model/samples.h"

#include <math.h>

static double log_ratio(double old, double new) {
    /* A figure can be 0 once the timer's own cost is taken out. */
    const double least = 1e-3;
    return log(fmax(new, least)) - log(fmax(old, least));
}

void percycle_metric_samples_add(struct metric_samples *samples, const struct turn_figures sides[static SIDES],
                                 struct arena *arena) {
    const struct numbers *old = &sides[SIDE_OLD].turns, *new = &sides[SIDE_NEW].turns;
    struct arena scratch = {0};
    struct numbers logs = {0};

    for (size_t turn = 0; turn < old->count; turn++)
        ARENA_APPEND(&scratch, logs, log_ratio(old->items[turn], new->items[turn]));
    ARENA_APPEND(arena, samples->typical.logs, percycle_middle_mean(logs.items, logs.count));
    arena->failed |= !percycle_arena_free(&scratch);
    ARENA_APPEND(arena, samples->mean.logs, log_ratio(sides[SIDE_OLD].mean, sides[SIDE_NEW].mean));
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        ARENA_APPEND(arena, samples->typical.values[side],
                     percycle_median(sides[side].turns.items, sides[side].turns.count));
        ARENA_APPEND(arena, samples->mean.values[side], sides[side].mean);
    }
}

/* Ranks are the first choice, since no outlier moves them, but they need more pairs than a slow case can have. */
static struct estimate estimate_shift(const struct numbers *logs, double risk) {
    if (logs->count < FEWEST_PAIRS)
        return percycle_moderated_estimate(logs->items, logs->count, PERCYCLE_ASSUMED_DEVIATION, risk);
    struct estimate ranked = percycle_alternating_estimate(logs->items, logs->count, risk);
    if (!isnan(ranked.interval.low))
        return ranked;
    struct moments moments = percycle_moments(logs->items, logs->count);
    double reach = percycle_t_quantile(moments.count - 1, risk) * moments.deviation / sqrt(moments.count);
    return (struct estimate){moments.mean, {moments.mean - reach, moments.mean + reach}};
}

struct paired_estimate percycle_estimate_ratio(const struct ratio_series *series, double risk) {
    const struct numbers *old = &series->values[SIDE_OLD];
    struct estimate shift = estimate_shift(&series->logs, risk);
    return (struct paired_estimate){
        .old_value = percycle_median(old->items, old->count),
        .ratio = exp(shift.centre),
        .interval = {exp(shift.interval.low), exp(shift.interval.high)},
    };
}
