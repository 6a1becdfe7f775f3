/* This is the policy of `percycle ab`: which case runs a pair next, when it stops, and what its verdict is. It reads no
 * clock and starts no process. All that it learns comes from the function that runs one pair, which a test can
 * simulate. */
#ifndef PERCYCLE_RESULTS_COMPARE_PAIRED_RUNS_H
#define PERCYCLE_RESULTS_COMPARE_PAIRED_RUNS_H

#include "results/compare/paired_estimate.h"

#define PERCYCLE_AB_BUDGET_NS 900e6

struct pair_request {
    size_t case_index;
    size_t number;   /* among the case's pairs, from 0 */
    enum side first; /* whose process starts first */
    const char *stage;
    size_t cases_done;   /* in that stage */
    struct arena *arena; /* for the outcome's figures */
};

enum pair_status {
    PAIR_MEASURED,
    PAIR_LOST,        /* it gave no figures, but another may */
    PAIR_CASE_ENDED,  /* a side lacks the case, has failed or has skipped it */
    PAIR_INTERRUPTED, /* no pair of any case may follow */
};

struct pair_outcome {
    enum pair_status status;
    size_t turns;
    struct turn_figures cycles[SIDES], ns[SIDES];
    double wall_ns;      /* that the pair took */
    double own_total_ns; /* that the slower side has taken in all its pairs, which is what the timeout limits */
    bool is_on_gpu;
};

struct stage_samples {
    size_t pairs;
    struct metric_samples cycles, ns;
};

/* The policy keeps this for each case. It starts as zeros. */
struct paired_case {
    struct stage_samples samples; /* of the stage that decides */
    struct stage_samples screening;
    double risk;
    size_t pairs_run;
    struct numbers pair_times;
    double spent_ns, own_total_ns;
    bool has_ended, is_on_gpu;

    /* These describe its part in the current stage. */
    bool is_in_stage, is_mean_in_doubt;
    size_t stage_pairs, fewest_pairs; /* that it has run, and must run */
    double until_ns;                  /* it runs more while `spent_ns` stays within this */
};

struct paired_run {
    struct comparison *comparison; /* gives the threshold, the metric and the arena */
    struct paired_case *cases;
    size_t count;
    double budget_ns;  /* of a case, on average */
    double timeout_ns; /* of a side of a case; 0 for none */
    size_t rounds;     /* if not 0, the pairs of screening, whatever the budget */
    struct pair_outcome (*run_pair)(void *state, const struct pair_request *request);
    void *state;
    bool was_interrupted;
};

/* Runs pairs until every case has had its share. */
void percycle_paired_run_measure(struct paired_run *run);

/* Then gives a comparable change its figures, its verdict and its notes, from the pairs of its case. */
void percycle_paired_run_judge(const struct paired_run *run, const struct paired_case *paired, struct change *change);

#endif
