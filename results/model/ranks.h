/* How a row differs between the ranks of a parallel job. */
#ifndef PERCYCLE_RESULTS_MODEL_RANKS_H
#define PERCYCLE_RESULTS_MODEL_RANKS_H

#include "results/model/result.h"

enum statistic { STATISTIC_MIN, STATISTIC_MEAN, STATISTIC_MAX, STATISTICS };

/* The last two are the totals of one run. A benchmark has none, since it chooses its own number of calls. */
enum rank_figure { RANK_CYCLES_PER_CALL, RANK_NS_PER_CALL, RANK_CYCLES, RANK_NS, RANK_FIGURES };

/* Returns a statistic over the ranks that have the row, or NaN if one of them lacks the figure. */
double percycle_ranks_statistic(const struct row *row, enum statistic statistic, enum rank_figure figure);

/* Returns the rank with the most time, in total where the row has totals and else per call, or NaN if none is known. */
double percycle_ranks_slowest(const struct row *row);

/* Returns whether the row has figures from a rank other than 0. */
bool percycle_ranks_go_beyond_first(const struct row *row);

/* Returns whether that holds for any row of the tree. */
bool percycle_ranks_are_present(const struct tree *tree);

/* Sorts the row's entries by rank, and combines the runs of each rank into one entry. */
void percycle_ranks_fold(struct row *row);

#endif
