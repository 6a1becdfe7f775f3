#include "results/compare/user_metrics.h"

#include <math.h>
#include <string.h>

/* A metric that no flag asks for is shown only if it moved by this many times its noise. */
#define CLEARLY_MOVED 3.0

/* A mean of equal values may differ from them by this share. */
#define ROUNDING 1e-9

static double value_in(const struct figures *figures, const char *name) {
    const struct figure *figure = percycle_figure_find(figures, name);
    return figure ? figure->value : NAN;
}

/* Returns how far the metric varies between processes, or NaN if neither side records that. */
static double noise_of(const struct change *change, const char *name) {
    double old = value_in(&change->old_row->metric_deviations, name),
           new = value_in(&change->new_row->metric_deviations, name);
    return isnan(old) && isnan(new) ? NAN : fmax(old, 0) + fmax(new, 0);
}

static bool exceeds(double difference, double share, double old_value) {
    return difference > (share + ROUNDING) * fabs(old_value);
}

static void apply_gate(struct comparison *comparison, struct change *change, const struct metric_gate *gate,
                       struct metric_change *metric) {
    double loss = (metric->new_value - metric->old_value) * (gate->is_higher_better ? -1 : 1);
    double threshold = isnan(gate->threshold) ? comparison->threshold : gate->threshold;
    bool is_beyond = exceeds(loss, threshold, metric->old_value);
    if (isnan(metric->new_value)) {
        metric->outcome = OUTCOME_LOST;
    } else if (is_beyond && loss > fmax(noise_of(change, metric->name), 0)) {
        metric->outcome = OUTCOME_WORSE;
    } else if (is_beyond) {
        change->may_hide_slowdown |= exceeds(loss, comparison->tolerance, metric->old_value);
        percycle_notes_add(&comparison->store->arena, &change->notes, NOTE_SPREAD,
                           "%s varies too much between processes to tell whether it got worse", metric->name);
    }
}

static void compare_metric(struct comparison *comparison, struct change *change, const struct metric_gates *gates,
                           const struct figure *old) {
    struct metric_change metric = {old->name, old->value, value_in(&change->new_row->metrics, old->name),
                                   OUTCOME_MOVED};
    double distance = fabs(metric.new_value - old->value), noise = noise_of(change, old->name);
    /* Any move of a metric that is the same in every process is real. */
    bool is_shown = exceeds(distance, noise == 0 ? 0 : comparison->threshold, old->value) &&
                    distance > CLEARLY_MOVED * fmax(noise, 0);
    for (size_t i = 0; i < gates->count; i++) {
        if (strcmp(gates->items[i].name, old->name) != 0)
            continue;
        apply_gate(comparison, change, &gates->items[i], &metric);
        is_shown |= metric.outcome == OUTCOME_LOST || exceeds(distance, 0, old->value);
    }
    if (is_shown)
        ARENA_APPEND(&comparison->store->arena, change->metrics, metric);
}

void percycle_user_metrics_compare(struct comparison *comparison, const struct metric_gates *gates) {
    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct change *change = &comparison->changes.items[i];
        if (change->verdict <= VERDICT_MISSING || change->verdict >= VERDICT_ADDED)
            continue;
        for (size_t j = 0; j < change->old_row->metrics.count; j++)
            if (!isnan(change->old_row->metrics.items[j].value))
                compare_metric(comparison, change, gates, &change->old_row->metrics.items[j]);
    }
}

static bool has_metric(const struct row *row, const char *name) {
    return row && percycle_figure_find(&row->metrics, name);
}

const struct metric_gate *percycle_user_metrics_find_unknown(const struct comparison *comparison,
                                                             const struct metric_gates *gates) {
    for (size_t i = 0; i < gates->count; i++) {
        bool is_known = false;
        for (size_t j = 0; !is_known && j < comparison->changes.count; j++)
            is_known = has_metric(comparison->changes.items[j].old_row, gates->items[i].name) ||
                       has_metric(comparison->changes.items[j].new_row, gates->items[i].name);
        if (!is_known)
            return &gates->items[i];
    }
    return NULL;
}
