/* A machine's ceilings, as `percycle machine --peaks` leaves them in a result's context. */
#ifndef PERCYCLE_RESULTS_MODEL_PEAKS_H
#define PERCYCLE_RESULTS_MODEL_PEAKS_H

#include "results/model/result.h"

enum { MOST_LEVELS = 8 };

/* Rates are per cycle of wall time, for all the threads together. What was not measured is NaN. */
struct level_ceiling {
    const char *name;
    double bytes; /* that the threads can keep in it */
    double read, write, both;
};

struct ceilings {
    double ops;
    struct level_ceiling levels[MOST_LEVELS]; /* the fastest first */
    size_t level_count;
};

/* Returns whether the result was written by `machine --peaks`. One that only has a copy of its peaks was not. */
bool percycle_peaks_are_own(const struct result *result);

/* Replaces the peaks of `into`, and records which machine they come from. */
void percycle_peaks_copy(struct result *into, const struct result *from);

/* Returns the CPU that the result's peaks come from if some or all of its rows come from another, and else NULL. */
const char *percycle_peaks_foreign_cpu(const struct result *result);

/* Returns whether one core's ceilings were measured beside a busy neighbour, and may read low. */
bool percycle_peaks_are_disturbed(const struct result *result);

/* Raises each ceiling of all cores that measured less than one core's to that one, with a note. */
void percycle_peaks_raise_team(struct result *result);

/* Returns the team's level of that name, or NULL. */
struct level_peaks *percycle_peaks_find_level(const struct team_peaks *team, const char *name);

/* Returns the team's ops per cycle for that type of number, or NULL. */
double *percycle_peaks_find_ops(const struct team_peaks *team, const char *type);

/* Returns whether the peaks have a ceiling for ops of this type. */
bool percycle_peaks_know_type(const struct result *result, const char *type);

/* Returns the type with the highest such ceiling. */
const char *percycle_peaks_fastest_type(const struct result *result);

/* Returns the ceilings of that many threads, for ops of that type. The result must have peaks. */
struct ceilings percycle_peaks_ceilings(const struct result *result, double threads, const char *type);

#endif
