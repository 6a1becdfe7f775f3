#include "results/analysis/coverage.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 100 };

/* Shards count from 1 and ranks from 0. What a part lacks is -1. */
struct part {
    const char *program;
    long shard, shard_count, rank, rank_count;
    const char *cache_sizes; /* of a shard's machine, or NULL */
};

struct parts {
    struct part *items;
    size_t count;
};

static long to_index(double number) {
    return number >= 0 && number < 1e9 ? (long)number : -1;
}

static double from_index(long index) {
    return index < 0 ? NAN : (double)index;
}

static void add_part(struct arena *arena, struct parts *parts, const struct context_part *stored) {
    struct part part = {stored->program ? stored->program : "the program",
                        to_index(stored->shard),
                        to_index(stored->shard_count),
                        to_index(stored->rank),
                        to_index(stored->rank_count),
                        NULL};
    if (part.shard < 1 || part.shard > part.shard_count)
        part.shard = part.shard_count = -1;
    else
        part.cache_sizes = stored->cache_sizes;
    if (part.shard > 0 || part.rank >= 0)
        ARENA_APPEND(arena, *parts, part);
}

static struct parts parts_of(struct arena *arena, const struct result *result) {
    const struct context *context = &result->context;
    struct parts parts = {0};
    if (!context->parts.items)
        add_part(arena, &parts,
                 &(struct context_part){context->program, context->shard, context->shard_count, context->rank,
                                        context->rank_count, percycle_context_cache_sizes(context, arena)});
    for (size_t i = 0; context->parts.items && i < context->parts.count; i++)
        add_part(arena, &parts, &context->parts.items[i]);
    return parts;
}

void percycle_coverage_merge_parts(struct result *into, const struct result *from) {
    struct arena scratch = {0}, *arena = &into->arena;
    struct parts parts = parts_of(&scratch, from);
    for (const struct part *part = parts.items; part && part < parts.items + parts.count; part++)
        ARENA_APPEND(arena, into->context.parts,
                     (struct context_part){percycle_arena_text(arena, "%s", part->program), from_index(part->shard),
                                           from_index(part->shard_count), from_index(part->rank),
                                           from_index(part->rank_count),
                                           percycle_arena_text_if_any(arena, part->cache_sizes)});
    arena->failed |= !percycle_arena_free(&scratch);
}

bool percycle_coverage_has_shards(const struct result *result) {
    struct arena scratch = {0};
    struct parts parts = parts_of(&scratch, result);
    bool has_shards = false;
    for (size_t i = 0; i < parts.count; i++)
        has_shards |= parts.items[i].shard > 0;
    percycle_arena_free(&scratch);
    return has_shards;
}

static int compare_longs(long a, long b) {
    return (a > b) - (a < b);
}

static int compare_by_shard(const void *left, const void *right) {
    const struct part *a = left, *b = right;
    int order = strcmp(a->program, b->program);
    order = order ? order : compare_longs(a->shard_count, b->shard_count);
    order = order ? order : compare_longs(a->shard, b->shard);
    return order ? order : compare_longs(a->rank, b->rank);
}

static int compare_by_rank(const void *left, const void *right) {
    return compare_longs(((const struct part *)left)->rank, ((const struct part *)right)->rank);
}

/* A list for a note, such as "2, 5 to 9". */
struct list {
    struct arena *arena;
    const char *text;
    size_t count;
};

static void add_item(struct list *list, const char *item) {
    if (list->count <= MOST_NAMED)
        list->text = percycle_arena_text(list->arena, "%s%s%s", list->text, list->count ? ", " : "",
                                         list->count < MOST_NAMED ? item : "and more");
    list->count++;
}

/* Adds the numbers that lie between `below` and `above`. */
static void add_gap(struct list *list, long below, long above, const char *suffix) {
    enum { LONGEST_SPELT_OUT = 8 };
    if (above - below - 1 > LONGEST_SPELT_OUT) {
        add_item(list, percycle_arena_text(list->arena, "%ld%s to %ld%s", below + 1, suffix, above - 1, suffix));
        return;
    }
    for (long number = below + 1; number < above; number++)
        add_item(list, percycle_arena_text(list->arena, "%ld%s", number, suffix));
}

/* From here on, `parts` are one program's. */
static void note_missing_shards(struct result *result, struct arena *arena, struct parts parts) {
    struct list missing = {arena, "", 0};
    for (size_t i = 0; i < parts.count; i++) {
        const struct part *part = &parts.items[i];
        if (part->shard < 0)
            continue;
        const char *suffix = percycle_arena_text(arena, "/%ld", part->shard_count);
        add_gap(&missing, i > 0 && part[-1].shard_count == part->shard_count ? part[-1].shard : 0, part->shard, suffix);
        if (i + 1 == parts.count || part[1].shard_count != part->shard_count)
            add_gap(&missing, part->shard, part->shard_count + 1, suffix);
    }
    if (missing.count > 0)
        percycle_notes_add(&result->arena, &result->notes, NOTE_COVERAGE, "missing shards of %s: %s",
                           parts.items->program, missing.text);
}

static void note_duplicates(struct result *result, struct arena *arena, struct parts parts, bool has_ranks,
                            const char *fate) {
    struct list twice = {arena, "", 0};
    for (size_t i = 1; i < parts.count; i++) {
        struct part *part = &parts.items[i];
        if (compare_by_shard(part, part - 1) != 0 || (i > 1 && compare_by_shard(part, part - 2) == 0))
            continue;
        const char *shard =
            part->shard > 0 ? percycle_arena_text(arena, "shard %ld/%ld", part->shard, part->shard_count) : "";
        if (has_ranks && part->rank >= 0)
            add_item(&twice, percycle_arena_text(arena, "%s%srank %ld", shard, shard[0] ? " of " : "", part->rank));
        else if (shard[0])
            add_item(&twice, shard);
    }
    if (twice.count > 0)
        percycle_notes_add(&result->arena, &result->notes, NOTE_COVERAGE, "duplicate results of %s %s: %s",
                           parts.items->program, fate, twice.text);
}

/* Each split holds every case, so a complete one beside another leaves no gap to notice. */
static void note_mixed_splits(struct result *result, struct parts parts) {
    long most = parts.items[parts.count - 1].shard_count;
    const struct part *first = parts.items;
    while (first->shard_count < 0 && most > 0)
        first++;
    if (first->shard_count < most)
        percycle_notes_add(&result->arena, &result->notes, NOTE_COVERAGE,
                           "mismatched shards of %s: they come from splits into %ld and into %ld, so some files may be "
                           "left from an earlier run",
                           first->program, first->shard_count, most);
}

/* A size such as @L1/2 is a number by the time that its case's ID is hashed. */
static void note_mixed_caches(struct result *result, struct parts parts) {
    const char *first = NULL;
    for (const struct part *part = parts.items; part < parts.items + parts.count; part++) {
        first = first ? first : part->cache_sizes;
        if (part->cache_sizes && strcmp(first, part->cache_sizes) != 0)
            percycle_notes_add(&result->arena, &result->notes, NOTE_COVERAGE,
                               "mismatched shards of %s: they ran with different caches, so a case whose size follows "
                               "the caches may have run in none",
                               part->program);
    }
}

/* `job` is in order of rank. */
static void note_ranks_of_job(struct result *result, struct arena *arena, struct parts job, const char *name) {
    struct list missing = {arena, "", 0};
    long last = -1, count = 0, least_count = LONG_MAX;
    for (const struct part *part = job.items; part < job.items + job.count; part++) {
        add_gap(&missing, last, part->rank, "");
        last = part->rank;
        count = part->rank_count > count ? part->rank_count : count;
        least_count = part->rank_count > 0 && part->rank_count < least_count ? part->rank_count : least_count;
    }
    add_gap(&missing, last, count, "");
    if (missing.count > 0)
        percycle_notes_add(&result->arena, &result->notes, NOTE_COVERAGE, "missing ranks of %s: %s", name,
                           missing.text);
    if (least_count < count)
        percycle_notes_add(&result->arena, &result->notes, NOTE_COVERAGE,
                           "mismatched ranks of %s: they come from jobs of %ld and of %ld, so some files may be left "
                           "from an earlier run",
                           name, least_count, count);
}

static bool is_same_shard(const struct part *a, const struct part *b) {
    return a->shard == b->shard && a->shard_count == b->shard_count;
}

/* The ranks of one job may take a shard each. Only a rank that is in two shards shows that each shard is a job. */
static void note_ranks(struct result *result, struct arena *arena, struct parts parts) {
    qsort(parts.items, parts.count, sizeof *parts.items, compare_by_rank);
    bool are_shards_jobs = false;
    for (const struct part *part = parts.items + 1; part < parts.items + parts.count; part++)
        are_shards_jobs |= part->rank >= 0 && part->rank == part[-1].rank && !is_same_shard(part, part - 1);
    if (!are_shards_jobs) {
        note_ranks_of_job(result, arena, parts, parts.items->program);
        return;
    }
    qsort(parts.items, parts.count, sizeof *parts.items, compare_by_shard);
    for (struct part *first = parts.items, *end = first; first < parts.items + parts.count; first = end) {
        while (end < parts.items + parts.count && is_same_shard(first, end))
            end++;
        const char *name = first->shard < 0 ? first->program
                                            : percycle_arena_text(arena, "%s in shard %ld/%ld", first->program,
                                                                  first->shard, first->shard_count);
        note_ranks_of_job(result, arena, (struct parts){first, (size_t)(end - first)}, name);
    }
}

void percycle_coverage_note_gaps(struct result *result, const char *fate_of_duplicates) {
    struct arena scratch = {0};
    struct parts all = parts_of(&scratch, result);
    if (all.count > 0) {
        percycle_notes_drop(&result->notes, NOTE_COVERAGE);
        qsort(all.items, all.count, sizeof *all.items, compare_by_shard);
    }
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        bool has_ranks = false; /* Slurm calls every batch script rank 0 */
        for (; end < all.count && strcmp(all.items[end].program, all.items[first].program) == 0; end++)
            has_ranks |= all.items[end].rank > 0 || all.items[end].rank_count > 1;
        struct parts parts = {all.items + first, end - first};
        note_missing_shards(result, &scratch, parts);
        note_duplicates(result, &scratch, parts, has_ranks, fate_of_duplicates);
        note_mixed_splits(result, parts);
        note_mixed_caches(result, parts);
        note_ranks(result, &scratch, parts);
    }
    result->arena.failed |= !percycle_arena_free(&scratch);
}
