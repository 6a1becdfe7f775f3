/* These read the text of axes, such as "n=100,4Ki,64..1Mi,@L2/8 gain=-1..1+0.5 order=sorted,random". */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_AXES_H
#define PERCYCLE_HARNESS_BENCH_CASES_AXES_H

#include "base/problem.h"
#include "results/model/result.h"

struct axis {
    const char *name;
    struct texts typed;  /* what stands between its commas */
    const char *word;    /* the last of those that is no number, range or size, or NULL */
    struct texts values; /* as IDs hold them */
    bool is_numeric, follows_caches;
};

struct axes {
    struct axis *items;
    size_t count;
    struct axis baseline; /* from "baseline:NAME=VALUE", split and not expanded; its name is NULL if there is none */
};

#define PERCYCLE_BASELINE_PREFIX "baseline:"

/* Appends the axes of `text`, with their values. An axis that has a word is one of words. */
bool percycle_axes_parse(struct arena *arena, const char *text, struct axes *axes, struct problem *problem);

/* These are the two halves of that, for --axis, whose kind is that of the axis which it replaces. Among words, 4k stays
 * as it was typed. */
bool percycle_axes_split(struct arena *arena, const char *text, struct axes *axes, struct problem *problem);
bool percycle_axis_expand(struct arena *arena, struct axis *axis, bool as_numbers, struct problem *problem);

/* Returns the axis of that name, or NULL. */
const struct axis *percycle_axes_find(const struct axes *axes, const char *name);

#endif
