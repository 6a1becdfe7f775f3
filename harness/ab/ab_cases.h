/* The cases of two builds, matched by binary and ID. */
#ifndef PERCYCLE_HARNESS_AB_AB_CASES_H
#define PERCYCLE_HARNESS_AB_AB_CASES_H

#include "harness/ab/pair.h"

struct entry {
    const char *id; /* the case's, behind its binary's name where two binaries have that case */
    struct duel duel;
    bool is_in_stage, is_mean_in_doubt;
    size_t stage_pairs, fewest_pairs; /* that this stage has run, and must run */
    double until_ns;                  /* it runs more while the duel's whole time stays within this */
    double risk;
    struct evidence screening;
};

struct roster {
    struct entry *items;
    size_t count;
    struct json_object *indexes; /* by row ID */
};

/* Gives each case a row in its side's result. False without memory. */
bool percycle_make_roster(struct roster *roster, const struct run_env *env, const struct build builds[static SIDES],
                          struct result *const results[static SIDES]);
const struct entry *percycle_roster_find(const struct roster *roster, const char *row_id);
void percycle_free_roster(struct roster *roster);

#endif
