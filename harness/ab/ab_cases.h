/* The cases of two builds are matched by binary and ID. */
#ifndef PERCYCLE_HARNESS_AB_AB_CASES_H
#define PERCYCLE_HARNESS_AB_AB_CASES_H

#include "harness/ab/builds.h"
#include "harness/bench/pairs/pair.h"

struct ab_cases {
    struct case_pair *items;
    size_t count;
    struct map by_row_id;
};

/* Gives each case a row in its side's result. Returns false without memory. */
bool percycle_ab_cases_match(struct ab_cases *cases, const struct run_env *env, const struct build builds[static SIDES],
                             struct result *const results[static SIDES]);

/* Returns the case of a row of either result, or NULL. */
struct case_pair *percycle_ab_cases_find(const struct ab_cases *cases, const char *row_id);

void percycle_ab_cases_free(struct ab_cases *cases);

#endif
