#include "harness/bench/cases/axis_numbers.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* Ranges count in units of 10^-18, so that 0..1+0.1 meets 0.3 and 1 exactly. */
typedef __int128_t fixed_point;
enum { DECIMALS = 18 };
#define ONE ((fixed_point)1000000000000000000)

/* A number is a sign, digits with or without a point, and then an exponent or a unit. */
struct number {
    bool is_negative, has_point, has_unit;
    const char *digits, *exponent, *end;
};

static size_t count_digits(const char *text) {
    return strspn(text, DIGITS);
}

/* "4K" or "1m" could mean either of two numbers, so neither is a unit. */
static size_t unit_length(const char *text) {
    if (text[0] && strchr("KMG", text[0]) && text[1] == 'i')
        return 2;
    return text[0] && strchr("kMG", text[0]) ? 1 : 0;
}

/* Returns whether `text` begins with a number. */
static bool scan(const char *text, struct number *number) {
    *number = (struct number){.is_negative = text[0] == '-', .digits = text + (text[0] == '-' || text[0] == '+')};
    const char *at = number->digits + count_digits(number->digits);
    number->has_point = at[0] == '.' && count_digits(at + 1) > 0;
    if (number->has_point)
        at += 1 + count_digits(at + 1);
    if (at == number->digits)
        return false;
    if (at[0] == 'e' || at[0] == 'E') {
        const char *power = at + 1 + (at[1] == '-' || at[1] == '+');
        number->exponent = count_digits(power) > 0 ? at + 1 : NULL;
        at = number->exponent ? power + count_digits(power) : at;
    } else {
        number->has_unit = unit_length(at) > 0;
        at += unit_length(at);
    }
    number->end = at;
    return true;
}

/* Returns false if the number is 2^64 or more, or has more decimals than a range keeps. */
static bool to_fixed_point(const struct number *number, fixed_point *value) {
    char text[80];
    int length = (int)(number->end - number->digits);
    if (snprintf(text, sizeof text, "%.*s", length, number->digits) >= (int)sizeof text)
        return false;
    uint64_t count;
    fixed_point unit = ONE;
    bool is_read = percycle_text_parse_count(text, &count);
    int mantissa_length = number->exponent ? (int)(number->exponent - 1 - number->digits) : length, power = 0;
    if (number->exponent && sscanf(number->exponent, "%4d", &power) != 1)
        return false;
    for (int decimals = 1; !is_read && !number->has_unit && decimals <= DECIMALS; decimals++) {
        char scaled[sizeof text + 16];
        snprintf(scaled, sizeof scaled, "%.*se%d", mantissa_length, text, power + decimals);
        is_read = percycle_text_parse_count(scaled, &count);
        unit /= 10;
    }
    if (is_read)
        *value = (number->is_negative ? -unit : unit) * count;
    return is_read;
}

static const char *spell(struct arena *arena, fixed_point value) {
    fixed_point size = value < 0 ? -value : value;
    uint64_t whole = (uint64_t)(size / ONE), fraction = (uint64_t)(size % ONE);
    const char *sign = value < 0 ? "-" : "";
    if (fraction == 0)
        return percycle_arena_text(arena, "%s%" PRIu64, sign, whole);
    int decimals = DECIMALS;
    for (; fraction % 10 == 0; fraction /= 10)
        decimals--;
    return percycle_arena_text(arena, "%s%" PRIu64 ".%0*" PRIu64, sign, whole, decimals, fraction);
}

const char *percycle_axis_number_spell(struct arena *arena, const char *text) {
    struct number number;
    if (!scan(text, &number) || *number.end)
        return NULL;
    fixed_point value;
    bool is_whole = to_fixed_point(&number, &value) && value % ONE == 0;
    if (is_whole && (!number.has_point || number.has_unit || number.exponent))
        return spell(arena, value);
    const char *rest;
    bool has_leading_zero = number.digits[0] == '0' && count_digits(number.digits) > 1;
    if (number.has_unit || !(number.has_point || number.exponent) || has_leading_zero ||
        !isfinite(percycle_read_decimal(number.digits, &rest)))
        return NULL;
    return percycle_arena_text(arena, "%s%s%s", number.is_negative ? "-" : "", number.digits[0] == '.' ? "0" : "",
                               number.digits);
}

bool percycle_axis_number_is_meant(const char *text) {
    struct number number;
    if (!scan(text, &number))
        return false;
    size_t length = strlen(number.end);
    return strspn(number.end, "kKmMgGtTiIbB") == length && length <= 3 && strcmp(number.end, "bit") != 0;
}

/* Moves `*text` past the number. */
static bool take_number(const char **text, fixed_point *value) {
    struct number number;
    if (!scan(*text, &number) || !to_fixed_point(&number, value))
        return false;
    *text = number.end;
    return true;
}

/* Moves `*text` past `word`, if it begins with that. */
static bool take_word(const char **text, const char *word) {
    bool is_there = strncmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static bool add_steps(struct arena *arena, fixed_point first, fixed_point last, fixed_point step, struct texts *values,
                      struct problem *problem) {
    if (step <= 0)
        return PROBLEM(problem, "its step must be above 0");
    if ((last - first) / step >= PERCYCLE_MOST_CASES)
        return PROBLEM(problem, "it makes more than %d cases", PERCYCLE_MOST_CASES);
    for (fixed_point value = first; value <= last; value += step)
        ARENA_APPEND(arena, *values, spell(arena, value));
    return true;
}

static bool add_multiples(struct arena *arena, fixed_point first, fixed_point last, fixed_point factor,
                          struct texts *values, struct problem *problem) {
    if (first < 0)
        return PROBLEM(problem, "one that starts below 0 needs a step, like -8..8+4");
    if (factor % ONE != 0 || factor < 2 * ONE)
        return PROBLEM(problem, "its factor must be a whole number of 2 or more");
    if (first == 0 && last > 0 && last < ONE)
        return PROBLEM(problem, "one from 0 to a fraction needs a step, like 0..0.5+0.1");
    factor /= ONE;
    for (fixed_point value = first; value < last;) {
        ARENA_APPEND(arena, *values, spell(arena, value));
        if (value > last / factor)
            break;
        value = value == 0 ? ONE : value * factor;
    }
    ARENA_APPEND(arena, *values, spell(arena, last));
    return true;
}

bool percycle_axis_range_expand(struct arena *arena, const char *range, struct texts *values, struct problem *problem) {
    fixed_point first, last, by = 2 * ONE;
    bool is_read = take_number(&range, &first) && take_word(&range, "..") && take_number(&range, &last);
    bool is_linear = is_read && (take_word(&range, "+") || take_word(&range, ":") || take_word(&range, ".."));
    if (is_linear || (is_read && take_word(&range, "*")))
        is_read = take_number(&range, &by);
    if (!is_read || *range)
        return PROBLEM(problem, "write one like 64..4Ki, which doubles, 1..1M*10 or 0..100+10");
    if (first > last)
        return PROBLEM(problem, "it must go upwards");
    if (is_linear)
        return add_steps(arena, first, last, by, values, problem);
    return add_multiples(arena, first, last, by, values, problem);
}
