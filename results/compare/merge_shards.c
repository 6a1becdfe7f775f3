#include "results/compare/merge_shards.h"

#include "results/analysis/coverage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool check_rules(const struct comparison *merged, const struct comparison *shard, struct problem *problem) {
    if (shard->threshold != merged->threshold)
        return PROBLEM(problem, "its threshold is %g%%, and that of the other comparisons %g%%", 100 * shard->threshold,
                       100 * merged->threshold);
    if (fabs(shard->tolerance - merged->tolerance) > 0)
        return PROBLEM(problem, "its tolerance is %g%%, and that of the other comparisons %g%%", 100 * shard->tolerance,
                       100 * merged->tolerance);
    return shard->is_strict == merged->is_strict ||
           PROBLEM(problem, "only some of the comparisons were made with --strict");
}

/* Each job may build in a folder of its own, so only the last name in a program's path identifies it. */
static void add_parts(struct result *store, const struct context *side) {
    struct result part = {.context = *side};
    const char *slash = side->program ? strrchr(side->program, '/') : NULL;
    part.context.program = slash && slash[1] ? slash + 1 : side->program;
    percycle_coverage_merge_parts(store, &part);
}

static void note_differences(struct result *store, const struct context *first, const struct context *next) {
    struct context_differences differences = percycle_context_differences(first, next, &store->arena);
    for (size_t i = 0; i < differences.count; i++)
        percycle_notes_add(&store->arena, &store->notes, NOTE_MISMATCH,
                           "the merged comparisons differ in %s: '%s' and '%s'", differences.items[i].key,
                           differences.items[i].left, differences.items[i].right);
}

bool percycle_shards_add(struct comparison *merged, const struct comparison *shard, bool is_first,
                         struct problem *problem) {
    struct result *store = merged->store;
    if (is_first)
        *merged =
            (struct comparison){store, shard->threshold, .is_strict = shard->is_strict, .tolerance = shard->tolerance};
    if (!check_rules(merged, shard, problem))
        return false;
    merged->tolerance = fmax(merged->tolerance, shard->tolerance);
    if (merged->changes.count == 0) {
        merged->context = shard->context;
        merged->horizon_ns = shard->horizon_ns;
    } else if (shard->changes.count > 0) {
        merged->horizon_ns = fmin(merged->horizon_ns, shard->horizon_ns);
    }
    if (shard->context.new)
        add_parts(store, shard->context.new);
    if (shard->context.new && merged->context.new)
        note_differences(store, merged->context.new, shard->context.new);
    store->partial |= shard->store->partial;
    percycle_notes_add_all(&store->arena, &store->notes, &shard->store->notes);
    for (size_t i = 0; i < shard->changes.count; i++)
        ARENA_APPEND(&store->arena, merged->changes, shard->changes.items[i]);
    return true;
}

/* A lower rank is worse. */
static int rank_of(const struct comparison *merged, const struct change *change) {
    return (percycle_change_fails_gate(merged, change) ? 0
            : change->may_hide_slowdown                ? 1
                                                       : 2) *
               VERDICTS +
           (int)change->verdict;
}

static int compare_by_id(const void *left, const void *right, void *merged) {
    const struct change *a = left, *b = right;
    int order = strverscmp(a->id, b->id);
    order = order ? order : rank_of(merged, a) - rank_of(merged, b);
    return order ? order : (a->ratio < b->ratio) - (a->ratio > b->ratio);
}

static void keep_worst_of_each_id(struct comparison *merged) {
    struct change *changes = merged->changes.items;
    if (merged->changes.count > 1)
        qsort_r(changes, merged->changes.count, sizeof *changes, compare_by_id, merged);
    size_t kept = 0;
    for (size_t i = 0; i < merged->changes.count; i++) {
        if (kept > 0 && strcmp(changes[i].id, changes[kept - 1].id) == 0) {
            percycle_notes_add(&merged->store->arena, &changes[kept - 1].notes, NOTE_MISMATCH,
                               "several of the merged comparisons have this row, and this is the worst");
            continue;
        }
        changes[kept] = changes[i];
        changes[kept].position = kept;
        kept++;
    }
    merged->changes.count = kept;
}

/* A merged side is no single shard or rank. It lists them all as its parts. */
static const struct context *with_parts(struct result *store, const struct context *side) {
    struct context *copy = side ? percycle_arena_alloc(&store->arena, sizeof *copy) : NULL;
    if (!copy)
        return side;
    *copy = *side;
    copy->shard = copy->shard_count = copy->rank = copy->rank_count = NAN;
    copy->parts = store->context.parts;
    return copy;
}

void percycle_shards_finish(struct comparison *merged) {
    keep_worst_of_each_id(merged);
    percycle_comparison_sort(merged);
    percycle_coverage_note_gaps(merged->store, "gave each row its worst verdict");
    merged->context.old = with_parts(merged->store, merged->context.old);
    merged->context.new = with_parts(merged->store, merged->context.new);
}
