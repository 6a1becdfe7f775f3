#include "results/model/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const percycle_kind_names[ROW_KINDS + 1] = {"bench", "region", "gpu"};
const char *const percycle_clock_names[ROW_CLOCKS + 1] = {"none", "pmu", "estimated", "gpu-nominal"};
const char *const percycle_work_names[WORK_FIELDS] = {"bytes_read", "ops", "bytes_written"};

struct result *percycle_result_new(void) {
    struct result *result = calloc(1, sizeof *result);
    if (result)
        percycle_codec_clear(&percycle_context_codec, &result->context);
    return result;
}

void percycle_result_free(struct result *result) {
    if (!result)
        return;
    percycle_map_free(&result->rows.rows_by_id);
    for (size_t i = 0; i < result->threads.count; i++)
        percycle_map_free(&result->threads.items[i]->rows_by_id);

    percycle_arena_free(&result->arena);
    free(result);
}

struct tree *percycle_result_add_thread(struct result *result, const char *name) {
    struct tree *tree = percycle_arena_alloc(&result->arena, sizeof *tree);
    if (!tree)
        return NULL;
    tree->name = percycle_arena_text(&result->arena, "%s", name);
    ARENA_APPEND(&result->arena, result->threads, tree);
    return result->arena.failed ? NULL : tree;
}

/* An ID joins a path with " > ". So that no label can pass for a path, a word of a label that is ">" gains a backslash,
 * as does one that looks like the outcome of this rule. */
static const char *make_id(struct arena *arena, const struct row *parent, const char *name) {
    const char *prefix = parent->id ? parent->id : "";
    char *id = percycle_arena_alloc(arena, strlen(prefix) + 2 * strlen(name) + 4);
    if (!id)
        return NULL;
    char *end = parent->id ? stpcpy(stpcpy(id, prefix), " > ") : id;
    while (*name) {
        size_t length = strcspn(name, " ");
        if (length > 0 && strspn(name, "\\") == length - 1 && name[length - 1] == '>')
            *end++ = '\\';
        length += name[length] == ' ';
        end = mempcpy(end, name, length);
        name += length;
    }
    return id;
}

struct row *percycle_row_find(const struct tree *tree, const char *id) {
    return percycle_map_get(&tree->rows_by_id, id);
}

static struct row *add_row(struct result *result, struct tree *tree, struct row *parent, const char *id,
                           const char *name) {
    struct row *row = percycle_arena_alloc(&result->arena, sizeof *row);
    if (!row)
        return NULL;
    *row = percycle_row_blank();
    row->id = percycle_arena_text(&result->arena, "%s", id);
    row->name = percycle_arena_text(&result->arena, "%s", name);
    row->parent = parent;
    row->depth = parent->depth + 1;
    if (result->arena.failed || !percycle_map_set(&tree->rows_by_id, row->id, row))
        return NULL;
    if (parent->last_child)
        parent->last_child->next_sibling = row;
    else
        parent->first_child = row;
    parent->last_child = row;
    return row;
}

struct row *percycle_row_at(struct result *result, struct tree *tree, struct row *parent, const char *name) {
    parent = parent ? parent : &tree->root;
    struct arena scratch = {0}; /* looking a row up must not grow the result */
    name = percycle_arena_text(&scratch, "%s", name);
    const char *id = make_id(&scratch, parent, name);
    struct row *row = scratch.failed ? NULL : percycle_row_find(tree, id);
    if (!row && !scratch.failed)
        row = add_row(result, tree, parent, id, name);
    result->arena.failed |= !row;
    percycle_arena_free(&scratch);
    return row;
}

struct row *percycle_row_after(const struct row *row) {
    if (row->first_child)
        return row->first_child;
    while (row && !row->next_sibling)
        row = row->parent;
    return row ? row->next_sibling : NULL;
}

static int compare_rows(const void *left, const void *right) {
    return strverscmp((*(struct row *const *)left)->id, (*(struct row *const *)right)->id);
}

void percycle_result_sort_rows(struct result *result) {
    struct row *root = &result->rows.root;
    struct {
        struct row **items;
        size_t count;
    } rows = {0};
    FOR_EACH_CHILD (row, root)
        ARENA_APPEND(&result->arena, rows, row);
    if (rows.count == 0 || result->arena.failed)
        return;
    qsort(rows.items, rows.count, sizeof(struct row *), compare_rows);
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i]->next_sibling = i + 1 < rows.count ? rows.items[i + 1] : NULL;
    root->first_child = rows.items[0];
    root->last_child = rows.items[rows.count - 1];
}

void percycle_row_note_scaled(struct result *result, struct row *row, const char *event_name) {
    percycle_notes_add(&result->arena, &row->notes, NOTE_EVENT,
                       "%s is scaled by time enabled over time running: it was off the PMU for part of the time",
                       event_name);
}

void percycle_row_note_negative_work(struct result *result, struct row *row, enum work_field field) {
    percycle_notes_add(
        &result->arena, &row->notes, NOTE_WORK,
        "a negative amount of work was given for %s, so its total is left out; an int may have overflowed",
        percycle_work_names[field]);
}

void percycle_row_note_overflow(struct result *result, struct row *row, const char *total_name) {
    percycle_notes_add(&result->arena, &row->notes, NOTE_WORK, "the total of %s overflowed 64 bits, and is left out",
                       total_name);
}

struct figure *percycle_figure_find(const struct figures *figures, const char *name) {
    for (size_t i = 0; i < figures->count; i++)
        if (strcmp(figures->items[i].name, name) == 0)
            return &figures->items[i];
    return NULL;
}

void percycle_figure_add(struct result *result, struct figures *figures, struct figure figure) {
    struct figure *held = percycle_figure_find(figures, figure.name);
    if (!held) {
        figure.name = percycle_arena_text(&result->arena, "%s", figure.name);
        figure.absent = figure.absent ? percycle_arena_text(&result->arena, "%s", figure.absent) : NULL;
        ARENA_APPEND(&result->arena, *figures, figure);
    } else if (isnan(held->value) && !isnan(figure.value)) {
        *held = (struct figure){held->name, figure.value, figure.weight, NULL};
    } else if (held->absent && figure.absent && strcmp(figure.absent, held->absent) < 0) {
        held->absent = percycle_arena_text(&result->arena, "%s", figure.absent); /* the same in any order */
    } else if (!isnan(figure.value) && held->weight + figure.weight > 0) {
        held->weight += figure.weight;
        held->value += (figure.value - held->value) * (figure.weight / held->weight);
    }
}

/* This is Welford's update, which keeps the deviation of equal values at exactly 0. */
void percycle_row_add_metric(struct result *result, struct row *row, const char *name, double value) {
    const struct figure *mean = percycle_figure_find(&row->metrics, name);
    if (mean && !percycle_figure_find(&row->metric_deviations, name))
        percycle_figure_add(result, &row->metric_deviations, (struct figure){name, 0, 1, NULL});
    struct figure *deviation = percycle_figure_find(&row->metric_deviations, name);
    if (mean && deviation)
        deviation->value = hypot(deviation->value * sqrt((mean->weight - 1) / mean->weight),
                                 (value - mean->value) / sqrt(mean->weight + 1));
    percycle_figure_add(result, &row->metrics, (struct figure){name, value, 1, NULL});
}

void percycle_result_count_dropped(struct result *result, const char *name, double count) {
    struct figure *held = percycle_figure_find(&result->dropped, name);
    if (held)
        held->value += count;
    else if (count > 0)
        percycle_figure_add(result, &result->dropped, (struct figure){.name = name, .value = count});
}
