#include "results/compare/paired_estimate.h"

#include "harness/bench/driver/interrupt.h"
#include "results/model/samples.h"

#include <math.h>

/* Means hold every interruption, so a smaller gap to the typical ratio says little. */
#define NOTABLE_GAP 0.05

static struct finding finding_of(const struct series *series, double risk, double threshold) {
    const struct numbers *logs = &series->logs, *old = &series->values[OLD];
    struct estimate estimate = percycle_alternating_estimate(logs->items, logs->count, risk);
    /* A case too slow for enough pairs must still be able to fail the gate. */
    bool is_short = isnan(estimate.interval.low) && !percycle_interrupt_signal();
    if (is_short)
        estimate = percycle_moderated_estimate(logs->items, logs->count, PERCYCLE_ASSUMED_DEVIATION, risk);
    struct finding finding = {.old_value = percycle_median(old->items, old->count),
                              .ratio = exp(estimate.centre),
                              .interval = {exp(estimate.interval.low), exp(estimate.interval.high)},
                              .verdict = VERDICT_INCONCLUSIVE};
    if (!isnan(estimate.interval.low))
        finding.verdict = percycle_verdict_of(finding.ratio, finding.interval, threshold);
    return finding;
}

struct finding percycle_weigh(const struct testimony *testimony, double risk, double threshold) {
    struct finding typical = finding_of(&testimony->typical, risk, threshold);
    struct finding mean = finding_of(&testimony->mean, risk, threshold);
    typical.means_stray = mean.means_stray = fabs(log(mean.ratio / typical.ratio)) > log1p(NOTABLE_GAP);
    mean.is_of_means =
        mean.means_stray && (mean.interval.low > typical.interval.high || mean.interval.high < typical.interval.low);
    if (mean.means_stray && typical.verdict == VERDICT_SAME && mean.verdict == VERDICT_SLOWER)
        typical.verdict = VERDICT_INCONCLUSIVE;
    typical.mean_ratio = mean.ratio;
    return mean.is_of_means ? mean : typical;
}
