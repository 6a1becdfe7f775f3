#include "tests/properties/same_result.h"

#include "base/json.h"
#include "results/model/samples.h"
#include "tests/properties/seeds.h"

static enum likeness likeness;
static const char *place;

#define SAME_NUMBER(field)                                                                                 \
    assert_property(is_same_number((double)a->field, (double)b->field), "in '%s': %.17g and %.17g", place, \
                    (double)a->field, (double)b->field)
#define SAME_TEXT(field)                                                                                         \
    assert_property(!strcmp(shown(a->field), shown(b->field)), "in '%s': '%s' and '%s'", place, shown(a->field), \
                    shown(b->field))

bool is_close(double a, double b) {
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 1e-9 * fmin(fabs(a), fabs(b));
}

static bool is_same_number(double a, double b) {
    return likeness == IDENTICAL && !isnan(a) ? a == b : is_close(a, b);
}

static const char *shown(const char *text) {
    return text ? text : "(absent)";
}

static void same_total(const struct total *a, const struct total *b) {
    assert_property(a->known == b->known && (!a->known || a->value == b->value), "in '%s'", place);
}

static void same_samples(const struct numbers *a, const struct numbers *b) {
    SAME_NUMBER(count);
    for (size_t i = 0; i < a->count; i++) {
        double share = (double)i / fmax((double)a->count - 1, 1);
        if (likeness == IDENTICAL)
            SAME_NUMBER(items[i]);
        assert_property(
            is_close(percycle_quantile(a->items, a->count, share), percycle_quantile(b->items, b->count, share)),
            "in '%s'", place);
    }
}

static void has_notes(const struct notes *a, const struct notes *b) {
    for (size_t i = 0; i < a->count; i++)
        assert_property(percycle_notes_include(b, &a->items[i]), "in '%s': '%s'", place, a->items[i].text);
}

static void same_notes(const struct notes *a, const struct notes *b) {
    has_notes(a, b);
    has_notes(b, a);
    SAME_NUMBER(count);
}

static void same_figure(const struct figure *a, const struct figure *b) {
    assert_property(b, "in '%s': '%s'", place, a->name);
    SAME_NUMBER(value);
    SAME_NUMBER(weight);
    SAME_TEXT(absent);
}

static void same_figures(const struct figures *a, const struct figures *b) {
    SAME_NUMBER(count);
    for (size_t i = 0; i < a->count; i++)
        same_figure(&a->items[i], percycle_figure_find(b, a->items[i].name));
}

static void same_lists(const struct row *a, const struct row *b) {
    SAME_NUMBER(params.count);
    for (size_t i = 0; i < a->params.count; i++) {
        SAME_TEXT(params.items[i].name);
        SAME_TEXT(params.items[i].text);
        SAME_NUMBER(params.items[i].is_number);
    }
    SAME_NUMBER(ranks.count);
    for (size_t i = 0; i < a->ranks.count; i++) {
        SAME_NUMBER(ranks.items[i].rank);
        SAME_NUMBER(ranks.items[i].runs);
        SAME_NUMBER(ranks.items[i].calls);
        SAME_NUMBER(ranks.items[i].cycles_per_call);
        SAME_NUMBER(ranks.items[i].ns_per_call);
    }
    same_samples(&a->cycle_samples, &b->cycle_samples);
    same_samples(&a->ns_samples, &b->ns_samples);
    same_samples(&a->quiet_samples, &b->quiet_samples);
    same_figures(&a->events, &b->events);
    same_figures(&a->metrics, &b->metrics);
    same_notes(&a->notes, &b->notes);
}

static void same_row(const struct row *a, const struct row *b) {
    place = a->id;
    assert_property(b, "'%s' is lost", place);
    SAME_TEXT(name);
    SAME_TEXT(parent->id);
    SAME_TEXT(error);
    SAME_TEXT(skipped);
    SAME_TEXT(device);
    SAME_NUMBER(kind);
    SAME_NUMBER(clock);
    SAME_NUMBER(is_tracked);
    same_total(&a->calls, &b->calls);
    for (int field = 0; field < WORK_FIELDS; field++)
        same_total(&a->work[field], &b->work[field]);
    SAME_NUMBER(cycles_per_call);
    SAME_NUMBER(ns_per_call);
    SAME_NUMBER(queue_ns_per_call);
    SAME_NUMBER(cycles);
    SAME_NUMBER(min_cycles);
    SAME_NUMBER(max_cycles);
    SAME_NUMBER(mean_cycles_per_call);
    SAME_NUMBER(jitter);
    SAME_NUMBER(memory_bytes);
    SAME_NUMBER(team.threads);
    SAME_NUMBER(team.calls_per_step);
    SAME_NUMBER(team.wall_ns);
    SAME_NUMBER(team.core_cycles);
    SAME_NUMBER(ns_summary.count);
    if (a->ns_summary.count > 0)
        SAME_NUMBER(ns_summary.deviation);
    SAME_TEXT(roofline.bound);
    SAME_NUMBER(roofline.intensity);
    SAME_NUMBER(roofline.share);
    SAME_NUMBER(roofline.is_guess);
    SAME_NUMBER(roofline.is_above);
    same_lists(a, b);
}

static void same_tree(const struct tree *a, const struct tree *b) {
    const struct row *next = b->root.first_child;
    FOR_EACH_ROW (row, a) {
        assert_property(next, "'%s' is lost", row->id);
        same_row(row, likeness == IDENTICAL ? next : percycle_row_find(b, row->id));
        next = percycle_row_after(next);
    }
    assert_property(!next, "'%s' is one too many", next->id);
}

void assert_same_result(const struct result *a, const struct result *b, enum likeness wanted) {
    likeness = wanted;
    same_tree(&a->rows, &b->rows);
    place = "the result";
    same_notes(&a->notes, &b->notes);
    same_figures(&a->dropped, &b->dropped);
    SAME_NUMBER(partial);
    SAME_NUMBER(threads.count);
    if (likeness != IDENTICAL)
        return;
    assert_property(percycle_codec_equal(&percycle_context_codec, &a->context, &b->context), "%s",
                    "the contexts differ");
    for (size_t i = 0; i < a->threads.count; i++) {
        SAME_TEXT(threads.items[i]->name);
        same_tree(a->threads.items[i], b->threads.items[i]);
    }
}
