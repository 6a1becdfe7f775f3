/* These read the text of axes, such as "n=100,4Ki,64..1Mi,@L2/8 order=sorted,random". */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_AXES_H
#define PERCYCLE_HARNESS_BENCH_CASES_AXES_H

#include "base/problem.h"
#include "results/model/result.h"

struct axis {
    const char *name;
    struct texts values; /* numbers are spelt out in full */
    bool is_numeric, follows_caches;
};

struct axes {
    struct axis *items;
    size_t count;
};

/* Appends the axes of `text`. */
bool percycle_axes_parse(struct arena *arena, const char *text, struct axes *axes, struct problem *problem);

/* Returns the axis of that name, or NULL. */
const struct axis *percycle_axes_find(const struct axes *axes, const char *name);

#endif
