#include "harness/bench/cases/axes.h"

#include "base/text.h"
#include "harness/bench/cases/cache_sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n;"

/* A value stands in a case's ID. "1.0" is a word there, and "4K" or "1m" could mean either of two numbers. */
static bool parse_count(const char *text, uint64_t *count) {
    const char *suffix = text + strspn(text, DIGITS);
    bool is_plain =
        strcmp(suffix, "Ki") == 0 || (strspn(suffix, "kMGi") == strlen(suffix) && strcmp(suffix, "ki") != 0);
    return is_plain && percycle_text_parse_count(text, count);
}

const struct axis *percycle_axes_find(const struct axes *axes, const char *name) {
    for (size_t i = 0; i < axes->count; i++)
        if (strcmp(axes->items[i].name, name) == 0)
            return &axes->items[i];
    return NULL;
}

/* "4K", "1MB", "1.5k", "-1" and "1e6" are mistakes. "3x3", "8bit" and "0.5" are words. */
static bool is_meant_as_count(const char *value) {
    size_t digits = strspn(value + (value[0] == '-'), DIGITS);
    const char *rest = value + (value[0] == '-') + digits;
    bool has_fraction = rest[0] == '.';
    rest += has_fraction ? 1 + strspn(rest + 1, DIGITS) : 0;
    if (digits == 0 || (has_fraction && !*rest))
        return false;
    return !rest[strspn(rest, "kKmMgGtTiIbB")] ? strlen(rest) <= 3 && strcmp(rest, "bit") != 0
                                               : rest[0] == 'e' && rest[1] && !rest[1 + strspn(rest + 1, DIGITS)];
}

static bool add_value(struct arena *arena, struct axis *axis, const char *value, struct problem *problem) {
    /* A size that follows a cache may meet any other, on some machine. */
    for (size_t i = 0; i < axis->values.count; i++)
        if (strcmp(axis->values.items[i], value) == 0)
            return axis->follows_caches || PROBLEM(problem, "axis '%s' has the value %s twice", axis->name, value);
    ARENA_APPEND(arena, axis->values, value);
    return true;
}

static bool add_count(struct arena *arena, struct axis *axis, uint64_t count, struct problem *problem) {
    return add_value(arena, axis, percycle_arena_text(arena, "%" PRIu64, count), problem);
}

static bool add_range(struct arena *arena, struct axis *axis, const char *range, struct problem *problem) {
    const char *dots = strstr(range, "..");
    uint64_t first, last;
    if (!parse_count(percycle_arena_text(arena, "%.*s", (int)(dots - range), range), &first) ||
        !parse_count(dots + 2, &last) || first == 0 || first > last)
        return PROBLEM(problem,
                       "axis '%s' has the bad range '%s'; a range doubles from 1 or more upwards, like 64..4Ki",
                       axis->name, range);
    bool ok = true;
    for (uint64_t count = first; ok && count <= last && count != 0; count = count > UINT64_MAX / 2 ? 0 : 2 * count)
        ok = add_count(arena, axis, count, problem);
    return ok;
}

static bool add_cache_size(struct arena *arena, struct axis *axis, const char *item, struct problem *problem) {
    uint64_t size;
    axis->is_numeric = axis->follows_caches = true;
    if (!percycle_cache_size_parse(item, &size))
        return PROBLEM(
            problem,
            "axis '%s' has the bad size '%s'; write one like @L1/2, @L2*3/8 or @memory, that comes to 1 or more",
            axis->name, item);
    return size == 0 || add_count(arena, axis, size, problem);
}

static int compare_counts(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* `word` is the last value so far that is no count, or NULL. */
static bool add_item(struct arena *arena, struct axis *axis, const char *item, const char **word,
                     struct problem *problem) {
    uint64_t count;
    if (!item[0])
        return PROBLEM(problem, "axis '%s' has an empty value", axis->name);
    if (percycle_cache_size_is_meant(item))
        return add_cache_size(arena, axis, item, problem);
    bool is_range = strstr(item, "..") && item[strspn(item, ".")] != '/';
    if (is_range || parse_count(item, &count)) {
        axis->is_numeric = true;
        return is_range ? add_range(arena, axis, item, problem) : add_count(arena, axis, count, problem);
    }
    if (is_meant_as_count(item))
        return PROBLEM(problem,
                       "axis '%s' has the bad number '%s'; use a whole number below 2^64, with k, M, G, Ki, Mi or Gi",
                       axis->name, item);
    if (strchr(item, '='))
        return PROBLEM(problem, "axis '%s' has the value '%s'; put a space between two axes", axis->name, item);
    *word = item;
    return add_value(arena, axis, item, problem);
}

/* Moves `*text` past the axis. */
static bool parse_values(struct arena *arena, const char **text, struct axis *axis, struct problem *problem) {
    const char *word = NULL;
    for (bool has_more = true; has_more;) {
        *text += strspn(*text, " ");
        size_t length = strcspn(*text, "," SPACES);
        if (!add_item(arena, axis, percycle_arena_text(arena, "%.*s", (int)length, *text), &word, problem))
            return false;
        *text += length + strspn(*text + length, " ");
        has_more = **text == ',';
        *text += has_more;
    }
    if (word && axis->is_numeric && word[strspn(word, DIGITS ".-")])
        return PROBLEM(problem, "axis '%s' mixes numbers with the word '%s'", axis->name, word);
    if (axis->values.count == 0)
        return PROBLEM(problem, "axis '%s' has only sizes of caches that hwloc does not report here", axis->name);
    if (axis->follows_caches)
        qsort(axis->values.items, axis->values.count, sizeof *axis->values.items, compare_counts);
    axis->is_numeric = !word;
    return true;
}

bool percycle_axes_parse(struct arena *arena, const char *text, struct axes *axes, struct problem *problem) {
    for (text += strspn(text, SPACES); *text; text += strspn(text, SPACES)) {
        size_t length = strcspn(text, "=,/" SPACES);
        const char *sign = text + length + strspn(text + length, " ");
        if (length == 0 || *sign != '=')
            return PROBLEM(problem, "'%s' is no axis; write NAME=VALUE,VALUE", text);
        struct axis axis = {.name = percycle_arena_text(arena, "%.*s", (int)length, text)};
        if (percycle_axes_find(axes, axis.name))
            return PROBLEM(problem, "axis '%s' is given twice", axis.name);
        text = sign + 1;
        if (!parse_values(arena, &text, &axis, problem))
            return false;
        ARENA_APPEND(arena, *axes, axis);
    }
    return !arena->failed || PROBLEM(problem, "out of memory");
}
