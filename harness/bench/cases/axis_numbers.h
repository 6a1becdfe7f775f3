/* These read one number or one range of an axis, and spell the values as a case's ID holds them. */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_AXIS_NUMBERS_H
#define PERCYCLE_HARNESS_BENCH_CASES_AXIS_NUMBERS_H

#include "base/arena.h"
#include "base/problem.h"

/* No benchmark may have more cases, and so no axis more values. */
enum { PERCYCLE_MOST_CASES = 1000000 };

/* Returns `text` as a JSON number, or NULL if it is no number. A whole number is spelt out in full, so that 4Ki and
 * 4096 are one case. One with a decimal point stays as it was typed, since 1.10 may be a version. */
const char *percycle_axis_number_spell(struct arena *arena, const char *text);

/* Returns whether `text`, which is no number, looks like an attempt at one, as "4K" and "1MB" do. */
bool percycle_axis_number_is_meant(const char *text);

/* Appends the values of a range such as "64..4Ki", "1..1M*10" or "-1..1+0.25". */
bool percycle_axis_range_expand(struct arena *arena, const char *range, struct texts *values, struct problem *problem);

#endif
