#include "harness/bench/cases/axes.h"

#include "harness/bench/cases/axis_numbers.h"
#include "harness/bench/cases/cache_sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n;"

/* This holds an axis while its items become values. */
struct expansion {
    struct arena *arena;
    struct axis *axis;
    struct map seen; /* each value so far, with `listed` or `derived` */
    struct problem *problem;
};

/* A range or a cache's size may meet any other value, but to list a value twice is a mistake. */
static const char listed[] = "listed", derived[] = "derived";

const struct axis *percycle_axes_find(const struct axes *axes, const char *name) {
    for (size_t i = 0; i < axes->count; i++)
        if (strcmp(axes->items[i].name, name) == 0)
            return &axes->items[i];
    return NULL;
}

static bool is_quoted(const char *item) {
    return item[0] == '\'' && strlen(item) > 2 && item[strlen(item) - 1] == '\'';
}

static bool is_range(const char *item) {
    return strstr(item, "..") && !strstr(item, "../") && !is_quoted(item);
}

static bool add_value(struct expansion *expansion, const char *value, const char *source) {
    struct axis *axis = expansion->axis;
    const char *earlier = percycle_map_get(&expansion->seen, value);
    if (earlier == listed && source == listed)
        return PROBLEM(expansion->problem, "axis '%s' has the value %s twice", axis->name, value);
    if (earlier)
        return true;
    if (axis->values.count == PERCYCLE_MOST_CASES)
        return PROBLEM(expansion->problem, "axis '%s' makes more than %d cases", axis->name, PERCYCLE_MOST_CASES);
    ARENA_APPEND(expansion->arena, axis->values, value);
    return percycle_map_set(&expansion->seen, value, source) || PROBLEM(expansion->problem, "out of memory");
}

static bool add_range(struct expansion *expansion, const char *range) {
    struct texts values = {0};
    if (!percycle_axis_range_expand(expansion->arena, range, &values, expansion->problem))
        return PROBLEM(expansion->problem, "axis '%s' has the bad range '%s'; %s", expansion->axis->name, range,
                       expansion->problem->text);
    bool ok = true;
    for (size_t i = 0; ok && i < values.count; i++)
        ok = add_value(expansion, values.items[i], derived);
    return ok;
}

static bool add_cache_size(struct expansion *expansion, const char *item) {
    uint64_t size;
    expansion->axis->follows_caches = true;
    if (!percycle_cache_size_parse(item, &size))
        return PROBLEM(
            expansion->problem,
            "axis '%s' has the bad size '%s'; write one like @L1/2, @L2*3/8 or @memory, that comes to 1 or more",
            expansion->axis->name, item);
    return size == 0 || add_value(expansion, percycle_arena_text(expansion->arena, "%" PRIu64, size), derived);
}

static bool add_item(struct expansion *expansion, const char *item) {
    struct arena *arena = expansion->arena;
    if (percycle_cache_size_is_meant(item))
        return add_cache_size(expansion, item);
    if (is_range(item))
        return add_range(expansion, item);
    if (is_quoted(item))
        return add_value(expansion, percycle_arena_text(arena, "%.*s", (int)strlen(item) - 2, item + 1), listed);
    const char *value = expansion->axis->is_numeric ? percycle_axis_number_spell(arena, item) : item;
    if (!value)
        return PROBLEM(expansion->problem,
                       "axis '%s' has the bad number '%s'; stay below 2^64 and use k, M, G, Ki, Mi or Gi, or put it in "
                       "single quotes to make it a word",
                       expansion->axis->name, item);
    return add_value(expansion, value, listed);
}

static int compare_counts(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

bool percycle_axis_expand(struct arena *arena, struct axis *axis, bool as_numbers, struct problem *problem) {
    *axis = (struct axis){axis->name, axis->typed, axis->word, .is_numeric = as_numbers};
    struct expansion expansion = {arena, axis, {0}, problem};
    bool ok = true;
    for (size_t i = 0; ok && i < axis->typed.count; i++)
        ok = add_item(&expansion, axis->typed.items[i]);
    percycle_map_free(&expansion.seen);
    if (ok && arena->failed)
        return PROBLEM(problem, "out of memory");
    if (ok && axis->values.count == 0)
        return PROBLEM(problem, "axis '%s' has only sizes of caches that hwloc does not report here", axis->name);
    if (ok && axis->follows_caches)
        qsort(axis->values.items, axis->values.count, sizeof *axis->values.items, compare_counts);
    return ok;
}

static bool is_word(struct arena *arena, const char *item) {
    return !percycle_cache_size_is_meant(item) && !is_range(item) && !percycle_axis_number_spell(arena, item) &&
           !percycle_axis_number_is_meant(item);
}

/* Only a leading zero gives a thousands separator away: 1,500 is two values. */
static bool continues_number(const char *before, const char *item) {
    const char *end = before + strlen(before), *group = end;
    while (group > before && strchr(DIGITS, group[-1]))
        group--;
    bool follows_number = group == before || strchr(".+-:*", group[-1]);
    return item[0] == '0' && strspn(item, DIGITS) == 3 && follows_number && end > group && end - group <= 3 &&
           group[0] != '0';
}

/* Moves `*text` past the axis. */
static bool split_items(struct arena *arena, const char **text, struct axis *axis, struct problem *problem) {
    const char *before = "";
    for (bool has_more = true; has_more;) {
        *text += strspn(*text, " ");
        size_t length = strcspn(*text, "," SPACES);
        const char *item = percycle_arena_text(arena, "%.*s", (int)length, *text);
        if (!item[0])
            return PROBLEM(problem, "axis '%s' has an empty value", axis->name);
        if (strchr(item, '='))
            return PROBLEM(problem, "axis '%s' has the value '%s'; put a space between two axes", axis->name, item);
        if (continues_number(before, item))
            return PROBLEM(problem, "axis '%s' has '%s,%s', but a comma separates values; write 10000 or 10k",
                           axis->name, before, item);
        ARENA_APPEND(arena, axis->typed, item);
        if (is_word(arena, item))
            axis->word = item;
        before = item;
        *text += length + strspn(*text + length, " ");
        has_more = **text == ',';
        *text += has_more;
    }
    return true;
}

static bool take_baseline(struct axes *axes, struct axis axis, struct problem *problem) {
    axis.name += strlen(PERCYCLE_BASELINE_PREFIX);
    if (axes->baseline.name || axis.typed.count != 1 || is_range(axis.typed.items[0]))
        return PROBLEM(problem, "a baseline is one value of one axis, such as impl=openssl");
    axes->baseline = axis;
    return true;
}

bool percycle_axes_split(struct arena *arena, const char *text, struct axes *axes, struct problem *problem) {
    for (text += strspn(text, SPACES); *text; text += strspn(text, SPACES)) {
        size_t length = strcspn(text, "=,/" SPACES);
        const char *sign = text + length + strspn(text + length, " ");
        if (length == 0 || *sign != '=')
            return PROBLEM(problem, "'%s' is no axis; write NAME=VALUE,VALUE", text);
        struct axis axis = {.name = percycle_arena_text(arena, "%.*s", (int)length, text)};
        if (percycle_axes_find(axes, axis.name))
            return PROBLEM(problem, "axis '%s' is given twice", axis.name);
        text = sign + 1;
        if (!split_items(arena, &text, &axis, problem))
            return false;
        if (strncmp(axis.name, PERCYCLE_BASELINE_PREFIX, strlen(PERCYCLE_BASELINE_PREFIX)) != 0)
            ARENA_APPEND(arena, *axes, axis);
        else if (!take_baseline(axes, axis, problem))
            return false;
    }
    return !arena->failed || PROBLEM(problem, "out of memory");
}

bool percycle_axes_parse(struct arena *arena, const char *text, struct axes *axes, struct problem *problem) {
    size_t first = axes->count;
    bool ok = percycle_axes_split(arena, text, axes, problem);
    for (size_t i = first; ok && i < axes->count; i++)
        ok = percycle_axis_expand(arena, &axes->items[i], !axes->items[i].word, problem);
    return ok;
}
