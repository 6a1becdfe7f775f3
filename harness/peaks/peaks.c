/* This turns the trials' rounds into the ceilings. */
#include "harness/peaks/peaks.h"

#include "harness/bench/driver/interrupt.h"
#include "harness/peaks/trials.h"

#include "harness/bench/driver/summary.h"
#include "results/model/peaks.h"
#include "results/model/samples.h"

#include <math.h>
#include <string.h>

#define DEFAULT_BUDGET_NS 8e9

/* A ceiling comes from the fastest batches of all rounds, since a neighbour that never leaves for a whole round still
 * pauses. The very fastest are left out: the core's speed was underestimated in them. */
#define BEST_QUANTILE 0.01

/* Returns the cycles of one step, a call on every thread, or NaN if the trial was not measured. */
static double best_cycles(const struct trial *trial, struct arena *arena) {
    const struct measured_case *measured = &trial->measured;
    bool is_by_wall = trial->spec.threads && trial->role != ROLE_LATENCY;
    struct numbers cycles = {0};
    for (size_t i = 0; percycle_case_is_alive(&measured->run) && i < measured->rounds.count; i++) {
        const struct batches *batches = &measured->rounds.items[i].batches;
        for (const struct batch_figures *batch = batches->items; batch < batches->items + batches->count; batch++)
            ARENA_APPEND(arena, cycles, batch->cycles * (is_by_wall ? batch->wall_ns / batch->ns : 1));
    }
    return cycles.count ? percycle_quantile(cycles.items, cycles.count, BEST_QUANTILE) : NAN;
}

static double rounded(double figure) {
    return round(figure * 1000) / 1000;
}

/* Each type of number has one trial. */
static void take_ops(struct team_peaks *team, const struct trial *trial, double ops, struct arena *arena) {
    ARENA_APPEND(arena, team->ops_per_cycle, (struct named_number){trial->subject, rounded(ops)});
}

static void take_trial(struct team_peaks *team, const struct trial *trial, double steps_per_cycle,
                       struct arena *arena) {
    const int64_t *work = trial->measured.run.step_work;
    double read = (double)work[WORK_READ] * steps_per_cycle, written = (double)work[WORK_WRITTEN] * steps_per_cycle;
    double ops = (double)work[WORK_OPS] * steps_per_cycle;
    if (trial->role == ROLE_OPS) {
        take_ops(team, trial, ops, arena);
        return;
    }
    if (!percycle_peaks_find_level(team, trial->subject))
        ARENA_APPEND(arena, team->levels,
                     (struct level_peaks){trial->subject, trial->cache_bytes ? (double)trial->cache_bytes : NAN, NAN,
                                          NAN, NAN, .latency_cycles = NAN});
    struct level_peaks *level = percycle_peaks_find_level(team, trial->subject);
    if (!level)
        return;
    if (trial->role == ROLE_LATENCY) {
        level->latency_cycles = rounded(percycle_case_copies(&trial->measured.run) / ops);
        return;
    }
    /* Beyond L2, a kernel that does both can still beat `read` or `write`. */
    if (read > 0)
        level->read = fmax(level->read, rounded(read));
    if (written > 0)
        level->write = fmax(level->write, rounded(written));
    level->bytes_per_cycle = fmax(level->bytes_per_cycle, rounded(read + written));
}

/* A ceiling that is too low makes honest rows look wrong. So where a team never had all its cores quiet at once, and
 * they share nothing and are of one kind, each is credited with what one did alone. */
static bool needs_credit(const struct trial *trial, const struct topology *topology) {
    bool are_alike = topology->core_kinds <= 1 || topology->equals == topology->separate_cores;
    return are_alike && trial->spec.threads && trial->is_private && !trial->was_quiet;
}

/* `alone` holds the same trials, for one thread. */
static struct team_peaks ceilings_of(const struct trial *trials, const struct trial *alone, size_t count,
                                     const struct topology *topology, struct result *result) {
    const struct row *first = trials->measured.run.row;
    struct team_peaks ceilings = {percycle_case_copies(&trials->measured.run),
                                  rounded(first->cycles_per_call / first->ns_per_call), .disturbed = false};
    for (size_t i = 0; i < count; i++) {
        const struct trial *trial = &trials[i];
        double steps = 1 / best_cycles(trial, &result->arena), steps_alone = 1 / best_cycles(&alone[i], &result->arena);
        if (isnan(steps))
            continue;
        if (needs_credit(trial, topology) && steps_alone > steps) {
            steps = steps_alone;
            percycle_notes_add(&result->arena, &result->notes, NOTE_PEAKS,
                               "where the cores were never all quiet at once, and share nothing, their ceiling is that "
                               "of one times their number");
        } else if (!trial->spec.threads && trial->is_private && !trial->was_quiet) {
            ceilings.disturbed = true;
            percycle_notes_add(&result->arena, &result->notes, NOTE_DISTURBED,
                               "disturbed: the core was never quiet for some ceilings, so they may read low; a longer "
                               "--budget waits longer");
        }
        take_trial(&ceilings, trial, steps, &result->arena);
    }
    return ceilings;
}

bool percycle_peaks_measure(struct run_env *env, struct result *result, struct problem *problem) {
    struct trials trials = {0};
    int cores = env->topology.separate_cores;
    if (!percycle_trials_plan(&env->topology, 1, &result->arena, &trials, problem))
        return false;
    size_t each = trials.count;
    if (cores > 1 && !percycle_trials_plan(&env->topology, cores, &result->arena, &trials, problem))
        return false;

    double budget_ns = env->options->budget_ns > 0 ? env->options->budget_ns : DEFAULT_BUDGET_NS;
    percycle_interrupt_catch();
    percycle_trials_run(env, &trials, budget_ns, result);
    if (result->arena.failed)
        return PROBLEM(problem, "out of memory");
    /* The level that counts as quiet has been learned since. */
    for (size_t i = 0; i < trials.count; i++)
        trials.items[i].was_quiet = percycle_summary_quiet_rounds(env, &trials.items[i].measured) > 0;

    percycle_run_env_describe(env, trials.items[0].spec.benchmark, result);
    struct peaks *peaks = result->context.peaks = percycle_arena_alloc(&result->arena, sizeof *peaks);
    if (!peaks)
        return PROBLEM(problem, "out of memory");
    peaks->one = ceilings_of(trials.items, trials.items, each, &env->topology, result);
    peaks->all = ceilings_of(trials.items + trials.count - each, trials.items, each, &env->topology, result);
    percycle_peaks_raise_team(result);
    return true;
}
