/* This is the policy of `percycle ab`: which case runs a pair next, when it stops, and what its verdict is. It reads no
 * clock and starts no process. All that it learns comes from the function that runs one pair, which a test can
 * simulate. */
#ifndef PERCYCLE_RESULTS_COMPARE_PAIRED_RUNS_H
#define PERCYCLE_RESULTS_COMPARE_PAIRED_RUNS_H

#include "results/compare/comparison.h"
#include "results/statistics/paired_estimate.h"

#define PERCYCLE_AB_BUDGET_NS 900e6

struct pair_samples {
    size_t pairs;
    struct metric_samples ns, cycles, scrambled;
};

/* The policy keeps this for each case. It starts as zeros. */
struct paired_case {
    struct pair_samples samples;
    size_t pairs_run;
    double spent_ns, own_total_ns;
    double usual_pair_ns; /* of its latest pair, long runs apart */
    size_t goal;          /* the pairs that it is running up to */
    bool has_ended, has_only_time, has_learnt_input;
    enum { CASE_UNDECIDED, CASE_NEAR_THRESHOLD, CASE_DECIDED } state; /* at its last look */
    bool has_had_long_run;                                            /* so a rare cost has been looked for */
    bool is_mostly_rare;                                              /* on both sides */
    double rare_horizon_ns; /* if not 0, a rare cost differs between its sides, and each of its pairs is this long */
};

struct paired_run {
    struct comparison *comparison; /* gives the threshold, the tolerance, the metric and the arena */
    struct paired_case *cases;
    size_t count;
    double budget_ns;  /* of a case, on average */
    double timeout_ns; /* of a side of a case; 0 for none */
    size_t rounds;     /* if not 0, a case gets so many pairs, or twice as many, whatever the budget */
    struct pair_outcome (*run_pair)(void *state, const struct pair_request *request);
    void *state;
    double risk; /* of one look at one case */
    bool was_interrupted;
};

/* Runs pairs until every case is decided or has had its share, and sets the comparison's horizon. */
void percycle_paired_run_measure(struct paired_run *run);

/* Then gives a comparable change its figures, its verdict and its notes, from the pairs of its case. */
void percycle_paired_run_judge(const struct paired_run *run, const struct paired_case *paired, struct change *change);

#endif
