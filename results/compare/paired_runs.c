/* Every case is screened. Those not shown to be the same are then measured on fresh pairs, which alone decide. A
 * stage's length is set before it begins, and never follows from its own ratios: stopping when a verdict looks good
 * would make the intervals too narrow. Each stage gets half of the table's risk, shared among its cases. */
#include "harness/ab/ab_run.h"

#include "harness/ab/ab_cases.h"
#include "harness/bench/driver/interrupt.h"
#include "harness/bench/driver/pass_instructions.h"
#include "harness/bench/driver/progress.h"
#include "harness/bench/driver/schedule.h"
#include "harness/bench/driver/summary.h"
#include "results/compare/paired_estimate.h"
#include "results/compare/time_budget.h"
#include "results/model/samples.h"

#include <math.h>

#define SCREENING_SHARE 0.2
#define MOST_BUDGETS_FOR_A_CASE 4
#define STAGE_RISK (PERCYCLE_TABLE_RISK / 2)

/* The standard error to aim for with the default budget, as a share of the threshold. */
#define WANTED_ERROR 0.05

enum { PAIRS_BEFORE_PLANNING = 2, MOST_PAIRS = 2000 };

struct contest {
    struct run_env *env;
    struct comparison *comparison;
    struct roster roster;
    double budget_ns;
};

/* As in a stored comparison, a GPU row is judged on its time unless cycles are asked for. */
static const struct testimony *testimony_in(const struct entry *entry, const struct evidence *evidence,
                                            enum metric metric) {
    const struct case_run *runs = entry->duel.runs;
    bool is_on_gpu = percycle_case_is_on_gpu(&runs[OLD]) || percycle_case_is_on_gpu(&runs[NEW]);
    return metric == METRIC_NS || (metric == METRIC_AUTOMATIC && is_on_gpu) ? &evidence->ns : &evidence->cycles;
}

static struct finding finding_in(const struct contest *contest, const struct entry *entry, enum metric metric) {
    return percycle_weigh(testimony_in(entry, &entry->duel.evidence, metric), entry->risk,
                          contest->comparison->threshold);
}

static bool may_run(const struct contest *contest, const struct duel *duel) {
    double timeout_ns = percycle_options_timeout_ns(contest->env->options);
    double spent_ns = fmax(duel->runs[OLD].spent_ns, duel->runs[NEW].spent_ns);
    bool has_time =
        timeout_ns == 0 || duel->pairs_run == 0 || spent_ns * (1 + 2 / (double)duel->pairs_run) < timeout_ns;
    return percycle_duel_is_alive(duel) && has_time && !percycle_interrupt_signal();
}

static double usual_pair_ns(const struct duel *duel) {
    return percycle_median(duel->pair_times.items, duel->pair_times.count);
}

/* The number is even, so that each side starts first equally often. */
static bool wants_pair(const struct entry *entry) {
    return entry->stage_pairs < entry->fewest_pairs || entry->stage_pairs % 2 ||
           (entry->stage_pairs < MOST_PAIRS &&
            entry->duel.spent_ns + 2 * usual_pair_ns(&entry->duel) <= entry->until_ns);
}

/* The entries take turns, a pair at a time, so that a passing disturbance spoils little of any one. */
static void run_stage(struct contest *contest, const char *phase) {
    for (size_t running = 1, done = 0; running > 0;) {
        size_t finished = 0;
        running = 0;
        for (size_t i = 0; i < contest->roster.count; i++) {
            struct entry *entry = &contest->roster.items[i];
            if (!entry->is_in_stage || !may_run(contest, &entry->duel) || !wants_pair(entry)) {
                finished++;
                continue;
            }
            percycle_progress_show(phase, done, contest->roster.count, entry->id);
            percycle_run_pair(contest->env, &entry->duel);
            entry->stage_pairs++;
            running++;
        }
        done = finished;
    }
}

static size_t fewest_pairs(const struct contest *contest, const struct entry *entry, size_t rounds_factor) {
    size_t asked = (size_t)contest->env->options->rounds * rounds_factor, fewest = percycle_fewest_pairs(entry->risk);
    return (size_t)fmin(fmax((double)asked, (double)fewest), MOST_PAIRS);
}

static void share_risk(struct contest *contest) {
    double contenders = 0;
    for (size_t i = 0; i < contest->roster.count; i++)
        contenders += contest->roster.items[i].is_in_stage;
    for (size_t i = 0; i < contest->roster.count; i++)
        if (contest->roster.items[i].is_in_stage)
            contest->roster.items[i].risk = STAGE_RISK / contenders;
}

static void screen(struct contest *contest) {
    for (size_t i = 0; i < contest->roster.count; i++) {
        contest->roster.items[i].is_in_stage = true;
        contest->roster.items[i].fewest_pairs = PAIRS_BEFORE_PLANNING;
    }
    run_stage(contest, "starting");
    for (size_t i = 0; i < contest->roster.count; i++)
        contest->roster.items[i].is_in_stage = percycle_duel_is_alive(&contest->roster.items[i].duel);
    share_risk(contest);
    for (size_t i = 0; i < contest->roster.count; i++) {
        struct entry *entry = &contest->roster.items[i];
        entry->fewest_pairs = entry->is_in_stage ? fewest_pairs(contest, entry, 1) : 0;
        entry->until_ns = contest->env->options->rounds ? 0 : SCREENING_SHARE * contest->budget_ns;
    }
    run_stage(contest, "screening");
}

static bool is_suspect(const struct contest *contest, struct entry *entry) {
    const struct duel *duel = &entry->duel;
    double spent_ns = fmax(duel->runs[OLD].spent_ns, duel->runs[NEW].spent_ns);
    /* A case that is too slow to run as often again keeps what it has. */
    bool has_time = 2.2 * spent_ns < percycle_options_timeout_ns(contest->env->options);
    if (!entry->is_in_stage || !may_run(contest, duel) || !has_time)
        return false;
    struct finding finding = finding_in(contest, entry, contest->comparison->metric);
    entry->is_mean_in_doubt = finding.means_stray;
    return finding.verdict != VERDICT_SAME || finding.means_stray;
}

/* The time that the other cases have left over goes to the suspects, and most of it to the noisiest. */
static void share_time(struct contest *contest, double pool_ns) {
    struct arena *arena = &contest->comparison->store->arena;
    struct {
        struct need *items;
        size_t count;
    } needs = {0};
    for (size_t i = 0; i < contest->roster.count; i++) {
        const struct entry *entry = &contest->roster.items[i];
        if (!entry->is_in_stage)
            continue;
        const struct testimony *screening = testimony_in(entry, &entry->screening, contest->comparison->metric);
        const struct numbers *logs = entry->is_mean_in_doubt ? &screening->mean.logs : &screening->typical.logs;
        ARENA_APPEND(arena, needs,
                     (struct need){usual_pair_ns(&entry->duel), percycle_moments(logs->items, logs->count).deviation,
                                   entry->fewest_pairs,
                                   .most_ns = MOST_BUDGETS_FOR_A_CASE * contest->budget_ns - entry->duel.spent_ns});
    }
    double error =
        WANTED_ERROR * fmax(contest->comparison->threshold, 1e-4) * sqrt(PERCYCLE_AB_BUDGET_NS / contest->budget_ns);
    percycle_time_budget_share(needs.items, needs.count, error, pool_ns);
    for (size_t i = 0, taken = 0; taken < needs.count; i++) {
        struct entry *entry = &contest->roster.items[i];
        if (entry->is_in_stage)
            entry->until_ns = entry->duel.spent_ns + needs.items[taken++].granted_ns;
    }
}

static void confirm(struct contest *contest) {
    double pool_ns = 0;
    for (size_t i = 0; i < contest->roster.count; i++) {
        struct entry *entry = &contest->roster.items[i];
        pool_ns += entry->is_in_stage ? contest->budget_ns - entry->duel.spent_ns : 0;
        entry->is_in_stage = is_suspect(contest, entry);
    }
    share_risk(contest);
    for (size_t i = 0; i < contest->roster.count; i++) {
        struct entry *entry = &contest->roster.items[i];
        entry->screening = entry->duel.evidence;
        if (!entry->is_in_stage)
            continue;
        entry->duel.evidence = (struct evidence){0};
        entry->stage_pairs = 0;
        entry->fewest_pairs = fewest_pairs(contest, entry, 2);
    }
    if (!contest->env->options->rounds)
        share_time(contest, pool_ns);
    run_stage(contest, "confirming");
    /* After an interrupt, a case that got no fresh pair still has its screening to show, without a verdict. */
    for (size_t i = 0; i < contest->roster.count; i++) {
        struct entry *entry = &contest->roster.items[i];
        if (entry->duel.evidence.pairs == 0) {
            entry->duel.evidence = entry->screening;
            entry->risk = percycle_interrupt_signal() ? 0 : entry->risk;
        }
    }
}

static void fill_paired_row(const struct contest *contest, struct duel *duel, int side) {
    const struct case_run *run = &duel->runs[side];
    const struct numbers *cycles = &duel->evidence.cycles.typical.values[side],
                         *ns = &duel->evidence.ns.typical.values[side];
    run->row->cycles_per_call = percycle_median(cycles->items, cycles->count);
    run->row->ns_per_call = percycle_median(ns->items, ns->count);
    percycle_summary_set_clock(contest->env, run);
    percycle_summary_note_build(run);
    percycle_summary_set_totals(run, duel->child_steps ? duel->child_steps : 1);
    percycle_regions_pass_add_rows(run, &duel->children[side], &(bool){true}, 1);
}

/* A case that only one side can run is measured alone, once, to tell `missing` and `added` from `failed` and `skipped`.
 */
static void fill_rows(struct contest *contest, struct entry *entry) {
    struct duel *duel = &entry->duel;
    for (int side = OLD; side <= NEW; side++) {
        struct case_run *run = &duel->runs[side];
        if (run->row && percycle_case_is_alive(run) && duel->evidence.pairs > 0)
            fill_paired_row(contest, duel, side);
        else if (run->row && percycle_case_is_alive(run))
            percycle_schedule_measure_once(contest->env, run);
        percycle_regions_pass_free(&duel->children[side]);
    }
}

static void judge(struct contest *contest, struct change *change) {
    const struct entry *entry = percycle_roster_find(&contest->roster, change->id);
    struct finding finding = finding_in(contest, entry, change->metric), time = finding_in(contest, entry, METRIC_NS);
    change->ratio = finding.ratio;
    change->interval = finding.interval;
    change->pairs = (double)entry->duel.evidence.pairs;
    /* Two medians of a drifting core would not agree with the paired ratio, so the new figure is made to. */
    change->old_value = finding.old_value;
    change->new_value = finding.old_value * finding.ratio;
    if (change->verdict != VERDICT_CHANGED)
        change->verdict = finding.verdict;
    if (isnan(finding.interval.low))
        percycle_notes_add(&contest->comparison->store->arena, &change->notes, NOTE_FEW_SAMPLES,
                           "too few pairs for an interval, before the interrupt");
    else if (change->pairs < (double)percycle_fewest_pairs(entry->risk))
        percycle_notes_add(
            &contest->comparison->store->arena, &change->notes, NOTE_FEW_SAMPLES,
            "few pairs ran before the --timeout came near, so the interval assumes that pairs differ by about %.0f%%",
            100 * PERCYCLE_ASSUMED_DEVIATION);
    if (finding.is_of_means)
        percycle_notes_add(
            &contest->comparison->store->arena, &change->notes, NOTE_RARE_COST,
            "the change lies in a cost that only some calls pay, so these figures are means over all calls");
    else if (finding.means_stray)
        percycle_notes_add(
            &contest->comparison->store->arena, &change->notes, NOTE_RARE_COST,
            "the mean over all calls moved by %+.0f%%: that is noise, or a cost that only some calls pay",
            100 * (finding.mean_ratio - 1));
    percycle_change_note_moved_time(contest->comparison, change, time.verdict, time.ratio);
}

static void count_instructions(struct contest *contest) {
    for (size_t i = 0; i < contest->roster.count; i++) {
        struct entry *entry = &contest->roster.items[i];
        percycle_progress_show("counting", i, contest->roster.count, entry->id);
        /* Calls may differ in their cost, so both sides count the same ones. */
        struct case_run *old = &entry->duel.runs[OLD], *new = &entry->duel.runs[NEW];
        if (old->row)
            percycle_instructions_pass_run(contest->env, old);
        new->calls_per_batch = old->calls_per_batch;
        if (new->row)
            percycle_instructions_pass_run(contest->env, new);
    }
}

void percycle_hold_contest(struct run_env *env, const struct build builds[static SIDES],
                           struct result *const results[static SIDES], struct comparison *comparison) {
    struct contest contest = {
        env, comparison, .budget_ns = env->options->budget_ns > 0 ? env->options->budget_ns : PERCYCLE_AB_BUDGET_NS};
    bool counts = comparison->metric == METRIC_INSTRUCTIONS;
    bool has_roster = percycle_make_roster(&contest.roster, env, builds, results);
    if (has_roster && counts) {
        count_instructions(&contest);
    } else if (has_roster) {
        screen(&contest);
        confirm(&contest);
        for (size_t i = 0; i < contest.roster.count; i++)
            fill_rows(&contest, &contest.roster.items[i]);
    }
    percycle_progress_clear();

    percycle_comparison_match_rows(comparison, results[OLD], results[NEW]);
    if (counts)
        percycle_stored_runs_judge(comparison, results[OLD], results[NEW]);
    for (size_t i = 0; has_roster && !counts && i < comparison->changes.count; i++)
        if (percycle_change_is_comparable(&comparison->changes.items[i]))
            judge(&contest, &comparison->changes.items[i]);
    comparison->store->partial = percycle_interrupt_signal() != 0;
    comparison->store->arena.failed |= !has_roster || results[OLD]->arena.failed || results[NEW]->arena.failed;
    percycle_free_roster(&contest.roster);
}
