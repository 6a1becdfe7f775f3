#include "results/analysis/merge.h"

#include "results/analysis/coverage.h"
#include "results/model/derived.h"
#include "results/model/ranks.h"
#include "results/model/samples.h"

#include <math.h>
#include <string.h>

static double weighted_mean(double a, double a_weight, double b, double b_weight) {
    if (a_weight + b_weight == 0)
        return (a + b) / 2;
    return a_weight == 0 ? b : b_weight == 0 ? a : (a * a_weight + b * b_weight) / (a_weight + b_weight);
}

/* Of one call of a case. It ends as a median, so the team's figures and the child rows are merged as shares of it. */
struct cost {
    double cycles, ns;
};

static struct cost cost_of(const struct row *row) {
    return (struct cost){row->cycles_per_call, row->ns_per_call};
}

static double scaled(double figure, double old, double new) {
    return old > 0 && new != 0 ? figure *(new / old) : figure;
}

static struct team scaled_team(struct team team, struct cost old, struct cost new) {
    team.core_cycles = scaled(team.core_cycles, old.cycles, new.cycles);
    team.wall_ns = scaled(team.wall_ns, old.ns, new.ns);
    return team;
}

static void scale_children(struct row *parent, struct cost old, struct cost new) {
    FOR_EACH_CHILD (row, parent) {
        row->cycles = scaled(row->cycles, old.cycles, new.cycles);
        row->cycles_per_call = scaled(row->cycles_per_call, old.cycles, new.cycles);
        row->ns_per_call = scaled(row->ns_per_call, old.ns, new.ns);
        scale_children(row, old, new);
    }
}

static void add_total(struct result *result, struct row *row, struct total *total, struct total more,
                      const char *name) {
    total->known &= more.known;
    if (total->known && __builtin_add_overflow(total->value, more.value, &total->value)) {
        total->known = false;
        percycle_row_note_overflow(result, row, name);
    }
}

static void add_samples(struct result *result, struct numbers *samples, const struct numbers *more) {
    for (size_t i = 0; i < more->count; i++)
        ARENA_APPEND(&result->arena, *samples, more->items[i]);
}

static void add_lone_samples(struct result *result, struct numbers *samples, double figure, const struct numbers *more,
                             double other_figure) {
    if (samples->count == 0 && !isnan(figure))
        ARENA_APPEND(&result->arena, *samples, figure);
    if (more->count == 0 && !isnan(other_figure))
        ARENA_APPEND(&result->arena, *samples, other_figure);
}

static void add_figures(struct result *result, struct figures *figures, const struct figures *more) {
    for (size_t i = 0; i < more->count; i++)
        percycle_figure_add(result, figures, more->items[i]);
}

static void copy_figures(struct row *into, const struct row *from) {
    into->clock = from->clock;
    into->calls = from->calls;
    memcpy(into->work, from->work, sizeof into->work);
    into->cycles_per_call = from->cycles_per_call;
    into->ns_per_call = from->ns_per_call;
    into->cycles = from->cycles;
    into->min_cycles = from->min_cycles;
    into->max_cycles = from->max_cycles;
    into->mean_cycles_per_call = from->mean_cycles_per_call;
    into->queue_ns_per_call = from->queue_ns_per_call;
    into->jitter = from->jitter;
    into->memory_bytes = from->memory_bytes;
    into->team = from->team;
    into->ns_summary = from->ns_summary;
}

static void combine_clocks(struct result *result, struct row *into, const struct row *from) {
    if (into->clock == from->clock)
        return;
    bool has_none = into->clock == ROW_CLOCK_NONE || from->clock == ROW_CLOCK_NONE;
    into->clock = has_none ? ROW_CLOCK_NONE : ROW_CLOCK_ESTIMATED;
    if (!has_none)
        percycle_notes_add(&result->arena, &into->notes, NOTE_MISMATCH,
                           "this row adds up cycles from different clocks");
}

static void note_partial_events(struct result *result, struct row *into, const struct figures *counted,
                                const struct figures *others) {
    for (size_t i = 0; i < counted->count; i++) {
        const struct figure *event = &counted->items[i], *other = percycle_figure_find(others, event->name);
        if (!isnan(event->value) && (!other || isnan(other->value)))
            percycle_notes_add(&result->arena, &into->notes, NOTE_EVENT, "%s was counted in only some of these calls",
                               event->name);
    }
}

static bool differ_in_work(const struct row *a, const struct row *b) {
    bool differ = false;
    for (int field = 0; field < WORK_FIELDS; field++) {
        double work = percycle_row_work_per_call(a, field);
        differ |= fabs(work - percycle_row_work_per_call(b, field)) > 1e-9 * work;
    }
    return differ;
}

/* The samples have been pooled already. */
static void combine_figures(struct result *result, struct row *into, const struct row *from) {
    double calls = (double)into->calls.value, more_calls = (double)from->calls.value;
    double more_runs = (double)from->ns_samples.count, runs = (double)into->ns_samples.count - more_runs;
    bool by_median = !percycle_row_holds_means(into) && into->ns_samples.count + into->cycle_samples.count > 0;
    bool mixes_work = !percycle_row_holds_means(into) && differ_in_work(into, from);

    struct cost held = cost_of(into);
    into->cycles_per_call = weighted_mean(into->cycles_per_call, calls, from->cycles_per_call, more_calls);
    into->ns_per_call = weighted_mean(into->ns_per_call, calls, from->ns_per_call, more_calls);
    into->awaits_medians = by_median;

    into->cycles += from->cycles;
    into->min_cycles = isnan(into->min_cycles + from->min_cycles) ? NAN : fmin(into->min_cycles, from->min_cycles);
    into->max_cycles = isnan(into->max_cycles + from->max_cycles) ? NAN : fmax(into->max_cycles, from->max_cycles);
    into->mean_cycles_per_call =
        weighted_mean(into->mean_cycles_per_call, calls, from->mean_cycles_per_call, more_calls);
    into->queue_ns_per_call = weighted_mean(into->queue_ns_per_call, by_median ? runs : calls, from->queue_ns_per_call,
                                            by_median ? more_runs : more_calls);
    into->jitter = fmax(into->jitter, from->jitter);
    into->memory_bytes = fmax(into->memory_bytes, from->memory_bytes);
    struct team team = scaled_team(into->team, held, cost_of(into));
    struct team more = scaled_team(from->team, cost_of(from), cost_of(into));
    into->team.wall_ns = weighted_mean(team.wall_ns, runs, more.wall_ns, more_runs);
    into->team.core_cycles = weighted_mean(team.core_cycles, runs, more.core_cycles, more_runs);

    add_total(result, into, &into->calls, from->calls, "calls");
    for (int field = 0; field < WORK_FIELDS; field++)
        add_total(result, into, &into->work[field], from->work[field], percycle_work_names[field]);
    if (mixes_work)
        percycle_notes_add(&result->arena, &into->notes, NOTE_WORK,
                           "the merged runs declare different work per call, so the rates may describe none of them");
    combine_clocks(result, into, from);
    note_partial_events(result, into, &into->events, &from->events);
    note_partial_events(result, into, &from->events, &into->events);
}

static const char *first_in_order(struct result *result, const char *held, const char *other) {
    return other && (!held || strcmp(other, held) < 0) ? percycle_arena_text(&result->arena, "%s", other) : held;
}

/* A case that found no device cannot know that it is a GPU row, so a row with figures has the last word. */
static void merge_kinds(struct result *result, struct row *into, const struct row *from) {
    if (from->kind != ROW_REGION &&
        (percycle_row_has_figures(from) || (!percycle_row_has_figures(into) && into->kind != ROW_GPU)))
        into->kind = from->kind;
    into->is_tracked |= from->is_tracked;
    if (!into->device) {
        into->device = first_in_order(result, NULL, from->device);
    } else if (from->device && strcmp(into->device, from->device) != 0) {
        into->device = "several devices";
        percycle_notes_add(&result->arena, &into->notes, NOTE_MISMATCH,
                           "this row adds up figures from different devices");
    }
}

static bool can_add_up(const struct row *a, const struct row *b) {
    return !percycle_row_has_figures(a) || !percycle_row_has_figures(b) ||
           ((a->kind == ROW_GPU) == (b->kind == ROW_GPU) && a->is_tracked == b->is_tracked);
}

void percycle_merge_row(struct result *result, struct row *into, const struct row *from) {
    struct arena *arena = &result->arena;
    if (!can_add_up(into, from)) {
        into->error = "a GPU row and a row of another sort both have this ID, and cannot be merged; rename one";
        return;
    }
    merge_kinds(result, into, from);
    for (size_t i = into->params.count; i < from->params.count; i++) {
        const struct param *param = &from->params.items[i];
        ARENA_APPEND(arena, into->params,
                     (struct param){percycle_arena_text(arena, "%s", param->name),
                                    percycle_arena_text(arena, "%s", param->text), param->is_number});
    }
    /* A row that has a figure but no samples, such as a file's aggregate, is one sample when it meets another. Threads'
     * rows, which were not read from files, only add up. */
    bool meets_another = percycle_row_has_figures(into) && percycle_row_has_figures(from) &&
                         (!percycle_row_holds_means(into) || (from->weighs_by_calls && percycle_row_gates(into)));
    if (meets_another) {
        add_lone_samples(result, &into->cycle_samples, into->cycles_per_call, &from->cycle_samples,
                         from->cycles_per_call);
        add_lone_samples(result, &into->ns_samples, into->ns_per_call, &from->ns_samples, from->ns_per_call);
    }
    into->ns_summary.count = meets_another ? 0 : into->ns_summary.count;
    add_samples(result, &into->cycle_samples, &from->cycle_samples);
    add_samples(result, &into->ns_samples, &from->ns_samples);
    add_samples(result, &into->quiet_samples, &from->quiet_samples);
    if (!percycle_row_has_figures(into))
        copy_figures(into, from);
    else if (percycle_row_has_figures(from))
        combine_figures(result, into, from);
    for (size_t i = 0; i < from->ranks.count; i++)
        ARENA_APPEND(arena, into->ranks, from->ranks.items[i]);
    into->weighs_by_calls |= from->weighs_by_calls;
    add_figures(result, &into->events, &from->events);
    add_figures(result, &into->metrics, &from->metrics);
    percycle_notes_add_all(arena, &into->notes, &from->notes);
    into->error = first_in_order(result, into->error, from->error);
    into->skipped =
        percycle_row_has_figures(into) || into->error ? NULL : first_in_order(result, into->skipped, from->skipped);
}

void percycle_merge_children(struct result *result, struct tree *tree, struct row *into, const struct row *from) {
    FOR_EACH_CHILD (child, from) {
        struct row *twin = percycle_row_at(result, tree, into, child->name);
        if (!twin)
            return;
        bool are_cases = twin->kind == ROW_BENCH && percycle_row_has_figures(twin) && percycle_row_has_figures(child);
        if (are_cases)
            scale_children(twin, cost_of(twin), cost_of(child));
        percycle_merge_row(result, twin, child);
        percycle_merge_children(result, tree, twin, child);
        if (are_cases)
            scale_children(twin, cost_of(child), cost_of(twin));
    }
}

static bool texts_differ(const char *left, const char *right) {
    return left && right && strcmp(left, right) != 0;
}

static void note_differences(struct result *into, const struct result *from) {
    struct arena scratch = {0};
    struct context_differences differences = percycle_context_differences(&into->context, &from->context, &scratch);
    for (size_t i = 0; i < differences.count; i++)
        percycle_notes_add(&into->arena, &into->notes, NOTE_MISMATCH, "the merged results differ in %s: '%s' and '%s'",
                           differences.items[i].key, differences.items[i].left, differences.items[i].right);
    into->arena.failed |= !percycle_arena_free(&scratch);
    const struct peaks *held = into->context.peaks, *other = from->context.peaks;
    if (held && other && !percycle_codec_equal(&percycle_peaks_codec, held, other))
        percycle_notes_add(&into->arena, &into->notes, NOTE_MISMATCH,
                           "the merged results differ in peaks; those of the first file count");
}

static void merge_context(struct result *into, const struct result *from) {
    note_differences(into, from);
    into->context.mixed_cpus |= texts_differ(into->context.cpu, from->context.cpu);
    into->context.mixed_programs |= texts_differ(into->context.program, from->context.program);
    /* A merged result is no single shard or rank. It lists them all as its parts. */
    struct context facts = from->context;
    facts.shard = facts.shard_count = facts.rank = facts.rank_count = NAN;
    facts.parts.items = NULL;
    percycle_codec_fill(&percycle_context_codec, &into->arena, &into->context, &facts);
    percycle_coverage_merge_parts(into, from);
}

void percycle_merge_result(struct result *into, const struct result *from, const char *thread_prefix) {
    merge_context(into, from);
    percycle_merge_children(into, &into->rows, NULL, &from->rows.root);
    for (size_t i = 0; i < from->threads.count; i++) {
        const struct tree *thread = from->threads.items[i];
        struct tree *copy =
            percycle_result_add_thread(into, percycle_arena_text(&into->arena, "%s%s", thread_prefix, thread->name));
        if (copy)
            percycle_merge_children(into, copy, NULL, &thread->root);
    }
    percycle_notes_add_all(&into->arena, &into->notes, &from->notes);
    for (size_t i = 0; i < from->dropped.count; i++)
        percycle_result_count_dropped(into, from->dropped.items[i].name, from->dropped.items[i].value);
    into->partial |= from->partial;
    into->arena.failed |= from->arena.failed;
}

static void take_medians(struct row *row) {
    struct cost mean = cost_of(row);
    if (!isnan(row->cycles_per_call) && row->cycle_samples.count > 0)
        row->cycles_per_call = percycle_median(row->cycle_samples.items, row->cycle_samples.count);
    if (row->ns_samples.count > 0)
        row->ns_per_call = percycle_median(row->ns_samples.items, row->ns_samples.count);
    row->team = scaled_team(row->team, mean, cost_of(row));
    if (row->kind == ROW_BENCH)
        scale_children(row, mean, cost_of(row));
}

void percycle_merge_finish(struct result *result) {
    FOR_EACH_ROW (row, &result->rows) {
        if (row->awaits_medians)
            take_medians(row);
        row->awaits_medians = false;
        percycle_ranks_fold(row);
    }
    if (percycle_coverage_has_shards(result))
        percycle_result_sort_rows(result);
}
