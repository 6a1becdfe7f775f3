/* The rules here follow the judge of stored runs and that of paired runs alike. They decide a row whose work has
 * changed, withdraw a pass that a count of instructions cannot support, and say how large a slowdown each row leaves
 * open. */
#include "results/compare/comparison.h"
#include "results/model/derived.h"

#include <math.h>

static bool do_both_declare(const struct change *change, enum work_field field) {
    return percycle_row_work_per_call(change->old_row, field) > 0 &&
           percycle_row_work_per_call(change->new_row, field) > 0;
}

/* Ops measure the work best. Of the two counts of bytes, the smaller is often a result, such as a compressed size, and
 * its growth excuses nothing. Returns WORK_FIELDS if the sides have no unit in common. */
static enum work_field unit_of_work(const struct change *change) {
    if (do_both_declare(change, WORK_OPS))
        return WORK_OPS;
    enum work_field larger = percycle_row_work_per_call(change->old_row, WORK_WRITTEN) >
                                     fmax(percycle_row_work_per_call(change->old_row, WORK_READ), 0)
                                 ? WORK_WRITTEN
                                 : WORK_READ;
    return do_both_declare(change, larger) ? larger : WORK_FIELDS;
}

/* Returns the ratio that more work explains, which is at least 1. */
static double growth_of_work(const struct change *change) {
    enum work_field unit = change->has_other_work ? unit_of_work(change) : WORK_FIELDS;
    if (unit == WORK_FIELDS)
        return 1;
    return fmax(percycle_row_work_per_call(change->new_row, unit) / percycle_row_work_per_call(change->old_row, unit),
                1);
}

static bool is_paired(const struct change *change) {
    return !isnan(change->pairs);
}

/* Returns the verdict on the part of the ratio that the work does not explain. */
static enum verdict verdict_beyond_work(const struct comparison *comparison, const struct change *change,
                                        double growth) {
    double low = is_paired(change) ? change->interval.low : change->assured_ratio;
    if (isnan(low))
        return VERDICT_INCONCLUSIVE;
    double high = fmax(change->interval.high, change->ratio);
    return percycle_verdict_of(change->ratio / growth, (struct interval){low / growth, high / growth},
                               comparison->threshold);
}

static void make_slower(struct comparison *comparison, struct change *change) {
    static const char *const units[WORK_FIELDS] = {
        [WORK_READ] = "byte read", [WORK_OPS] = "op", [WORK_WRITTEN] = "byte written"};
    enum work_field unit = unit_of_work(change);
    struct arena *arena = &comparison->store->arena;
    change->verdict = VERDICT_SLOWER;
    if (unit == WORK_FIELDS)
        percycle_notes_add(
            arena, &change->notes, NOTE_VERDICT,
            "the sides declare different kinds of work, or only one declares any, so a call is the unit");
    else
        percycle_notes_add(arena, &change->notes, NOTE_VERDICT,
                           "the declared work differs, but it is slower both per call and per %s", units[unit]);
}

/* System calls of the old side alone can only hide a gain. Valgrind's path on either side can hide a loss. */
static bool is_count_incomplete(struct comparison *comparison, struct change *change) {
    bool is_incomplete = false;
    for (int is_new = 0; is_new <= 1; is_new++) {
        const struct row *row = is_new ? change->new_row : change->old_row;
        for (size_t i = 0; row && i < row->notes.count; i++) {
            const struct note *note = &row->notes.items[i];
            if (note->kind != NOTE_NATIVE_PATH && !(note->kind == NOTE_SYSTEM_CALLS && is_new))
                continue;
            is_incomplete = true;
            if (!percycle_notes_have_kind(&change->notes, note->kind))
                percycle_notes_add_copy(&comparison->store->arena, &change->notes, "", note);
        }
    }
    return is_incomplete;
}

static void set_unbounded(struct change *change) {
    change->highest_ratio = INFINITY;
    change->may_hide_slowdown = true;
}

static void settle_measured(struct comparison *comparison, struct change *change) {
    double growth = growth_of_work(change);
    enum verdict verdict = change->verdict;
    if (verdict == VERDICT_CHANGED)
        verdict = verdict_beyond_work(comparison, change, growth);
    if (verdict == VERDICT_SLOWER && change->verdict == VERDICT_CHANGED)
        make_slower(comparison, change);
    change->highest_ratio = fmax(fmax(change->interval.high, change->ratio), change->feared_ratio) / growth;
    if (verdict == VERDICT_SLOWER)
        return;
    /* An interval of stored runs does not cover the machine's drift, so their ratio stands in for it. */
    double feared = is_paired(change) ? change->highest_ratio : change->feared_ratio / growth;
    bool is_undecided = verdict == VERDICT_INCONCLUSIVE || change->feared_ratio > change->ratio;
    change->may_hide_slowdown = is_undecided && feared > (1 + comparison->tolerance) * (1 + 1e-12);
    if (is_paired(change) && isnan(change->interval.high))
        set_unbounded(change);
    if (change->metric == METRIC_INSTRUCTIONS && is_count_incomplete(comparison, change)) {
        change->verdict = change->has_other_work ? VERDICT_CHANGED : VERDICT_INCONCLUSIVE;
        set_unbounded(change);
    }
}

/* A row that the old run never reached looks like a new one. Two runs of one shard lack the same others. */
static bool has_gaps(const struct result *old, const struct result *new) {
    return old->partial || (percycle_notes_have_kind(&old->notes, NOTE_COVERAGE) &&
                            !percycle_notes_have_kind(&new->notes, NOTE_COVERAGE));
}

static void settle_unpaired(struct comparison *comparison, struct change *change, const struct result *old,
                            const struct result *new) {
    if (!change->new_row)
        return;
    bool has_old_failed = change->old_row && change->old_row->error;
    bool is_added = change->verdict == VERDICT_ADDED;
    bool may_be_unreached = is_added ? has_gaps(old, new) : old->partial && new->partial;
    if (may_be_unreached)
        percycle_notes_add(&comparison->store->arena, &change->notes, NOTE_VERDICT,
                           "the old run is incomplete, and may not have reached this row");
    bool is_new_case = is_added && !change->old_row;
    if (has_old_failed || may_be_unreached || (!is_new_case && is_count_incomplete(comparison, change)))
        set_unbounded(change);
}

void percycle_comparison_settle(struct comparison *comparison, const struct result *old, const struct result *new) {
    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct change *change = &comparison->changes.items[i];
        if (change->verdict <= VERDICT_MISSING)
            continue;
        if (change->verdict >= VERDICT_ADDED)
            settle_unpaired(comparison, change, old, new);
        else if (percycle_change_is_comparable(change))
            settle_measured(comparison, change);
        else if (change->verdict == VERDICT_SLOWER)
            change->highest_ratio = INFINITY;
        /* A figure of 0 was measured. Unless the row is slower already, its new side is lower or next to nothing. */
        else if (isnan(change->old_value + change->new_value))
            set_unbounded(change);
    }
}
