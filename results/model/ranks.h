/* How a row differs between the ranks of a parallel job. */
#ifndef PERCYCLE_RESULTS_MODEL_RANKS_H
#define PERCYCLE_RESULTS_MODEL_RANKS_H

#include "results/model/result.h"

enum statistic { STATISTIC_MIN, STATISTIC_MEAN, STATISTIC_MAX, STATISTICS };

/* The last two are the totals of one run. A benchmark has none: it chooses its own number of calls. */
enum rank_figure { RANK_CYCLES_PER_CALL, RANK_NS_PER_CALL, RANK_CYCLES, RANK_NS, RANK_FIGURES };

extern const char *const percycle_statistic_names[STATISTICS];
extern const char *const percycle_rank_figure_names[RANK_FIGURES];

/* Over the ranks that have the row. A figure that one of them lacks is NaN. */
struct rank_summary {
    double figures[STATISTICS][RANK_FIGURES];
    double slowest; /* the rank with the most time: in total where there is one, and else per call */
};

struct rank_summary percycle_ranks_summarise(const struct row *row);

/* Whether any row has figures from a rank other than 0. */
bool percycle_ranks_are_present(const struct tree *tree);

/* Before a merge: if the result is one rank's, each of its rows gains that rank's entry. */
void percycle_ranks_enter_own(struct result *result);

/* After a merge: leaves one entry a rank, in order. */
void percycle_ranks_fold(struct row *row);

#endif
