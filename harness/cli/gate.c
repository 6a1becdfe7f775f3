#include "harness/cli/gate.h"

#include "base/text.h"

#include <string.h>

bool percycle_gate_init(struct gate *gate, const char *name, double threshold) {
    struct result *store = percycle_result_new();
    *gate = (struct gate){name,
                          {store, .threshold = threshold, .tolerance = 0.1},
                          {&percycle_comparison_type, .arena = store ? &store->arena : NULL}};
    return store != NULL;
}

bool percycle_take_threshold(void *threshold, const char *value, struct problem *problem) {
    const char *rest;
    double number = percycle_read_decimal(value, &rest);
    bool is_percentage = strcmp(rest, "%") == 0;
    /* A bare 5 may mean 5% or 500%, and the second would let everything pass. */
    if (!(number >= 0 && number < (is_percentage ? 1e6 : 1)) || (rest[0] && !is_percentage))
        return PROBLEM(problem, "'%s' is neither a percentage, like 5%%, nor a fraction below 1, like 0.05", value);
    *(double *)threshold = is_percentage ? number / 100 : number;
    return true;
}

bool percycle_take_metric(void *target, const char *value, struct problem *problem) {
    for (enum metric metric = METRIC_CYCLES; metric < METRICS; metric++) {
        if (strcmp(value, percycle_metric_names[metric]) == 0) {
            *(enum metric *)target = metric;
            return true;
        }
    }
    return PROBLEM(problem, "unknown metric '%s'; use cycles, ns or instructions", value);
}

static bool has_compared(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->changes.count; i++)
        if (percycle_change_is_comparable(&comparison->changes.items[i]) ||
            comparison->changes.items[i].verdict == VERDICT_SLOWER)
            return true;
    return false;
}

static int status_of(const struct comparison *comparison) {
    int status = has_compared(comparison) ? STATUS_FINE : STATUS_USAGE;
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];
        if (change->verdict <= VERDICT_MISSING)
            return STATUS_FAILED;
        status = status == STATUS_FINE && percycle_change_fails_gate(comparison, change) ? STATUS_SLOWER : status;
    }
    return status;
}

/* Declared work that follows the output, as a compressor's does, changes with almost any edit. */
static void note_hidden_slowdowns(struct comparison *comparison) {
    for (size_t i = 0; i < comparison->changes.count && !comparison->is_strict; i++) {
        struct change *change = &comparison->changes.items[i];
        double work = change->work_ratio;
        struct interval interval = {change->interval.low / work, change->interval.high / work};
        if (change->verdict == VERDICT_CHANGED &&
            percycle_verdict_of(change->ratio / work, interval, comparison->threshold) == VERDICT_SLOWER)
            percycle_notes_add(&comparison->store->arena, &change->notes, NOTE_VERDICT,
                               "slower even for each unit of its work, but `changed` fails the gate only under "
                               "--strict; declare only work that the input fixes");
    }
}

int percycle_gate_finish(struct gate *gate, const struct result *old, const struct result *new) {
    struct comparison *comparison = &gate->comparison;
    percycle_comparison_note_differences(comparison, old, new);
    /* Where no row has the metric on both sides, the mistake is in the command. */
    if (has_compared(comparison))
        percycle_comparison_mark_lost_figures(comparison);
    note_hidden_slowdowns(comparison);
    percycle_comparison_sort(comparison);

    int status = status_of(comparison);
    bool is_written =
        comparison->changes.count == 0 || percycle_output_write(&gate->output, comparison, true, gate->name);
    if (status == STATUS_USAGE && comparison->metric != METRIC_AUTOMATIC && comparison->changes.count > 0)
        percycle_say(gate->name, "nothing to compare: no row has %s on both sides%s",
                     percycle_metric_names[comparison->metric],
                     comparison->metric == METRIC_INSTRUCTIONS ? "; a bench binary's --count measures them" : "");
    else if (status == STATUS_USAGE)
        percycle_say(gate->name, "nothing to compare: no row was measured on both sides");
    return is_written || status != STATUS_FINE ? status : STATUS_USAGE;
}
