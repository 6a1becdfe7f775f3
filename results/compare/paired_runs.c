/* Every case is screened. Those not shown to be the same are then measured on fresh pairs, which alone decide. A
 * stage's length is set before it begins, and never follows from its own ratios: stopping when a verdict looks good
 * would make the intervals too narrow. Each stage gets half of the table's risk, shared among its cases. */
#include "results/compare/paired_runs.h"

#include "results/compare/time_budget.h"
#include "results/model/samples.h"

#include <math.h>

#define SCREENING_SHARE 0.2
#define MOST_BUDGETS_FOR_A_CASE 4
#define STAGE_RISK (PERCYCLE_TABLE_RISK / 2)

/* The standard error to aim for with the default budget, as a share of the threshold. */
#define WANTED_ERROR 0.05

enum { PAIRS_BEFORE_PLANNING = 2, MOST_PAIRS = 2000 };

/* As in a stored comparison, a GPU row is judged on its time unless cycles are asked for. */
static const struct metric_samples *samples_in(const struct paired_case *paired, const struct stage_samples *stage,
                                               enum metric metric) {
    return metric == METRIC_NS || (metric == METRIC_AUTOMATIC && paired->is_on_gpu) ? &stage->ns : &stage->cycles;
}

static struct paired_estimate estimate_of(const struct paired_run *run, const struct paired_case *paired,
                                          enum metric metric) {
    return percycle_estimate_ratio(samples_in(paired, &paired->samples, metric), paired->risk,
                                   run->comparison->threshold);
}

static bool may_run(const struct paired_run *run, const struct paired_case *paired) {
    bool has_time = run->timeout_ns == 0 || paired->pairs_run == 0 ||
                    paired->own_total_ns * (1 + 2 / (double)paired->pairs_run) < run->timeout_ns;
    return !paired->has_ended && has_time && !run->was_interrupted;
}

static double usual_pair_ns(const struct paired_case *paired) {
    return percycle_median(paired->pair_times.items, paired->pair_times.count);
}

/* The number is even, so that each side starts first equally often. */
static bool wants_pair(const struct paired_case *paired) {
    return paired->stage_pairs < paired->fewest_pairs || paired->stage_pairs % 2 ||
           (paired->stage_pairs < MOST_PAIRS && paired->spent_ns + 2 * usual_pair_ns(paired) <= paired->until_ns);
}

static void run_pair(struct paired_run *run, size_t index, const char *stage, size_t cases_done) {
    struct paired_case *paired = &run->cases[index];
    struct arena scratch = {0}, *arena = &run->comparison->store->arena;
    /* The process that starts first gets other pages of memory than the second, so the sides take turns at that too. */
    struct pair_request request = {index, paired->pairs_run, paired->pairs_run % SIDES, stage, cases_done, &scratch};
    struct pair_outcome outcome = run->run_pair(run->state, &request);
    if (outcome.status == PAIR_MEASURED) {
        percycle_metric_samples_add(&paired->samples.cycles, outcome.cycles, outcome.turns, arena);
        percycle_metric_samples_add(&paired->samples.ns, outcome.ns, outcome.turns, arena);
        paired->samples.pairs++;
    }
    arena->failed |= !percycle_arena_free(&scratch);
    run->was_interrupted = outcome.status == PAIR_INTERRUPTED || arena->failed;
    paired->has_ended = outcome.status == PAIR_CASE_ENDED;
    paired->is_on_gpu |= outcome.is_on_gpu;
    paired->pairs_run++;
    paired->stage_pairs++;
    paired->spent_ns += outcome.wall_ns;
    paired->own_total_ns = fmax(paired->own_total_ns, outcome.own_total_ns);
    ARENA_APPEND(arena, paired->pair_times, outcome.wall_ns);
}

/* The cases take turns, a pair at a time, so that a passing disturbance spoils little of any one. */
static void run_stage(struct paired_run *run, const char *stage) {
    for (size_t running = 1, done = 0; running > 0;) {
        size_t finished = 0;
        running = 0;
        for (size_t i = 0; i < run->count; i++) {
            struct paired_case *paired = &run->cases[i];
            if (!paired->is_in_stage || !may_run(run, paired) || !wants_pair(paired)) {
                finished++;
                continue;
            }
            run_pair(run, i, stage, done);
            running++;
        }
        done = finished;
    }
}

static size_t fewest_pairs(const struct paired_run *run, const struct paired_case *paired, size_t rounds_factor) {
    size_t asked = run->rounds * rounds_factor, fewest = percycle_fewest_pairs(paired->risk);
    return (size_t)fmin(fmax((double)asked, (double)fewest), MOST_PAIRS);
}

static void share_risk(struct paired_run *run) {
    double members = 0;
    for (size_t i = 0; i < run->count; i++)
        members += run->cases[i].is_in_stage;
    for (size_t i = 0; i < run->count; i++)
        if (run->cases[i].is_in_stage)
            run->cases[i].risk = STAGE_RISK / members;
}

static void screen(struct paired_run *run) {
    for (size_t i = 0; i < run->count; i++) {
        run->cases[i].is_in_stage = true;
        run->cases[i].fewest_pairs = PAIRS_BEFORE_PLANNING;
    }
    run_stage(run, "starting");
    for (size_t i = 0; i < run->count; i++)
        run->cases[i].is_in_stage = !run->cases[i].has_ended;
    share_risk(run);
    for (size_t i = 0; i < run->count; i++) {
        struct paired_case *paired = &run->cases[i];
        paired->fewest_pairs = paired->is_in_stage ? fewest_pairs(run, paired, 1) : 0;
        paired->until_ns = run->rounds ? 0 : SCREENING_SHARE * run->budget_ns;
    }
    run_stage(run, "screening");
}

static bool needs_confirming(const struct paired_run *run, struct paired_case *paired) {
    /* A case that is too slow to run as often again keeps what it has. */
    bool has_time = run->timeout_ns == 0 || 2.2 * paired->own_total_ns < run->timeout_ns;
    if (!paired->is_in_stage || !may_run(run, paired) || !has_time)
        return false;
    struct paired_estimate estimate = estimate_of(run, paired, run->comparison->metric);
    paired->is_mean_in_doubt = estimate.means_stray;
    return estimate.verdict != VERDICT_SAME || estimate.means_stray;
}

/* The time that the other cases have left over goes to those that need confirming, and most of it to the noisiest. */
static void share_time(struct paired_run *run, double pool_ns) {
    struct arena *arena = &run->comparison->store->arena;
    struct {
        struct need *items;
        size_t count;
    } needs = {0};
    for (size_t i = 0; i < run->count; i++) {
        const struct paired_case *paired = &run->cases[i];
        if (!paired->is_in_stage)
            continue;
        const struct metric_samples *screening = samples_in(paired, &paired->screening, run->comparison->metric);
        const struct numbers *logs = paired->is_mean_in_doubt ? &screening->mean.logs : &screening->typical.logs;
        ARENA_APPEND(arena, needs,
                     (struct need){usual_pair_ns(paired), percycle_moments(logs->items, logs->count).deviation,
                                   paired->fewest_pairs,
                                   .most_ns = MOST_BUDGETS_FOR_A_CASE * run->budget_ns - paired->spent_ns});
    }
    double error = WANTED_ERROR * fmax(run->comparison->threshold, 1e-4) * sqrt(PERCYCLE_AB_BUDGET_NS / run->budget_ns);
    percycle_time_budget_share(needs.items, needs.count, error, pool_ns);
    for (size_t i = 0, taken = 0; taken < needs.count; i++) {
        struct paired_case *paired = &run->cases[i];
        if (paired->is_in_stage)
            paired->until_ns = paired->spent_ns + needs.items[taken++].granted_ns;
    }
}

static void confirm(struct paired_run *run) {
    double pool_ns = 0;
    for (size_t i = 0; i < run->count; i++) {
        struct paired_case *paired = &run->cases[i];
        pool_ns += paired->is_in_stage ? run->budget_ns - paired->spent_ns : 0;
        paired->is_in_stage = needs_confirming(run, paired);
    }
    share_risk(run);
    for (size_t i = 0; i < run->count; i++) {
        struct paired_case *paired = &run->cases[i];
        paired->screening = paired->samples;
        if (!paired->is_in_stage)
            continue;
        paired->samples = (struct stage_samples){0};
        paired->stage_pairs = 0;
        paired->fewest_pairs = fewest_pairs(run, paired, 2);
    }
    if (!run->rounds)
        share_time(run, pool_ns);
    run_stage(run, "confirming");
    /* After an interrupt, a case that got no fresh pair still has its screening to show, without a verdict. */
    for (size_t i = 0; i < run->count; i++) {
        struct paired_case *paired = &run->cases[i];
        if (paired->samples.pairs == 0) {
            paired->samples = paired->screening;
            paired->risk = run->was_interrupted ? 0 : paired->risk;
        }
        if (run->was_interrupted && paired->risk > 0 && paired->samples.pairs < percycle_fewest_pairs(paired->risk))
            paired->risk = 0;
    }
}

void percycle_paired_run_measure(struct paired_run *run) {
    screen(run);
    confirm(run);
}

void percycle_paired_run_judge(const struct paired_run *run, const struct paired_case *paired, struct change *change) {
    struct paired_estimate estimate = estimate_of(run, paired, change->metric),
                           time = estimate_of(run, paired, METRIC_NS);
    change->ratio = estimate.ratio;
    change->interval = estimate.interval;
    change->pairs = (double)paired->samples.pairs;
    /* Two medians of a drifting core would not agree with the paired ratio, so the new figure is made to. */
    change->old_value = estimate.old_value;
    change->new_value = estimate.old_value * estimate.ratio;
    if (change->verdict != VERDICT_CHANGED)
        change->verdict = estimate.verdict;
    if (isnan(estimate.interval.low))
        percycle_notes_add(&run->comparison->store->arena, &change->notes, NOTE_FEW_SAMPLES,
                           "too few pairs for an interval, before the interrupt");
    else if (change->pairs < (double)percycle_fewest_pairs(paired->risk))
        percycle_notes_add(
            &run->comparison->store->arena, &change->notes, NOTE_FEW_SAMPLES,
            "few pairs ran before the --timeout came near, so the interval assumes that pairs differ by about %.0f%%",
            100 * PERCYCLE_ASSUMED_DEVIATION);
    if (estimate.is_of_means)
        percycle_notes_add(
            &run->comparison->store->arena, &change->notes, NOTE_RARE_COST,
            "the change lies in a cost that only some calls pay, so these figures are means over all calls");
    else if (estimate.means_stray)
        percycle_notes_add(
            &run->comparison->store->arena, &change->notes, NOTE_RARE_COST,
            "the mean over all calls moved by %+.0f%%: that is noise, or a cost that only some calls pay",
            100 * (estimate.mean_ratio - 1));
    percycle_change_note_moved_time(run->comparison, change, time.verdict, time.ratio);
}
