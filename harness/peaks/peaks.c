/* From the trials' rounds to the ceilings. */
#include "harness/peaks/peaks.h"

#include "harness/bench/driver/interrupt.h"
#include "harness/peaks/trials.h"

#include "base/json.h"
#include "harness/bench/driver/summary.h"
#include "results/model/peaks.h"
#include "results/model/samples.h"

#include <math.h>
#include <string.h>

#define DEFAULT_BUDGET_NS 8e9

/* A ceiling comes from the fastest batches of all rounds, since a neighbour that never leaves for a whole round still
 * pauses. The very fastest are left out: the core's speed was underestimated in them. */
#define BEST_QUANTILE 0.01

/* Of one step, a call on every thread. NaN if the trial was not measured. */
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

/* The entry of "levels" for this trial, which is the last or a new one. */
static struct json_object *level_of(struct json_object *ceilings, const struct trial *trial) {
    struct json_object *levels = json_object_object_get(ceilings, "levels");
    size_t count = percycle_json_length(levels);
    struct json_object *level = count ? json_object_array_get_idx(levels, count - 1) : NULL;
    const char *name = percycle_json_text(level, "name");
    if (name && strcmp(name, trial->subject) == 0)
        return level;
    level = percycle_json_append(levels, json_object_new_object());
    percycle_json_set_text(level, "name", trial->subject);
    percycle_json_set_number(level, "bytes", trial->cache_bytes ? (double)trial->cache_bytes : NAN);
    return level;
}

static double rounded(double figure) {
    return round(figure * 1000) / 1000;
}

static void raise_to(struct json_object *object, const char *key, double figure) {
    percycle_json_set_number(object, key, fmax(percycle_json_number(object, key), rounded(figure)));
}

static void take_trial(struct json_object *ceilings, const struct trial *trial, double steps_per_cycle) {
    const int64_t *work = trial->measured.run.step_work;
    double read = (double)work[WORK_READ] * steps_per_cycle, written = (double)work[WORK_WRITTEN] * steps_per_cycle;
    double ops = (double)work[WORK_OPS] * steps_per_cycle;
    if (trial->role == ROLE_OPS) {
        raise_to(json_object_object_get(ceilings, "ops_per_cycle"), trial->subject, ops);
        return;
    }
    struct json_object *level = level_of(ceilings, trial);
    if (trial->role == ROLE_LATENCY) {
        percycle_json_set_number(level, "latency_cycles", rounded(percycle_case_copies(&trial->measured.run) / ops));
        return;
    }
    /* Beyond L2, a kernel that does both can still beat `read` or `write`. */
    if (read > 0)
        raise_to(level, "read", read);
    if (written > 0)
        raise_to(level, "write", written);
    raise_to(level, "bytes_per_cycle", read + written);
}

/* A ceiling that is too low makes honest rows look wrong. So where a team never had all its cores quiet at once, and
 * they share nothing and are of one kind, each is credited with what one did alone. */
static bool needs_credit(const struct trial *trial, const struct topology *topology) {
    bool are_alike = topology->core_kinds <= 1 || topology->equals == topology->separate_cores;
    return are_alike && trial->spec.threads && trial->is_private && !trial->was_quiet;
}

/* `alone` holds the same trials, for one thread. */
static struct json_object *ceilings_of(const struct trial *trials, const struct trial *alone, size_t count,
                                       const struct topology *topology, struct result *result) {
    struct json_object *ceilings = json_object_new_object();
    const struct row *first = trials->measured.run.row;
    percycle_json_set_number(ceilings, "threads", percycle_case_copies(&trials->measured.run));
    percycle_json_set_number(ceilings, "ghz", rounded(first->cycles_per_call / first->ns_per_call));
    percycle_json_set(ceilings, "ops_per_cycle", json_object_new_object());
    percycle_json_set(ceilings, "levels", json_object_new_array());
    for (size_t i = 0; i < count; i++) {
        const struct trial *trial = &trials[i];
        double steps = 1 / best_cycles(trial, &result->arena), steps_alone = 1 / best_cycles(&alone[i], &result->arena);
        if (isnan(steps))
            continue;
        if (needs_credit(trial, topology) && steps_alone > steps) {
            steps = steps_alone;
            percycle_notes_add(result, &result->notes,
                               "where the cores were never all quiet at once, and share nothing, their ceiling is that "
                               "of one times their number");
        } else if (!trial->spec.threads && trial->is_private && !trial->was_quiet) {
            percycle_json_set_flag(ceilings, "disturbed", true);
            percycle_notes_add(result, &result->notes,
                               "disturbed: the core was never quiet for some ceilings, so they may read low; a longer "
                               "--budget waits longer");
        }
        take_trial(ceilings, trial, steps);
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
    struct json_object *peaks = percycle_json_set(result->context, "peaks", json_object_new_object());
    percycle_json_set(peaks, "one", ceilings_of(trials.items, trials.items, each, &env->topology, result));
    percycle_json_set(peaks, "all",
                      ceilings_of(trials.items + trials.count - each, trials.items, each, &env->topology, result));
    percycle_peaks_raise_team(result);
    return true;
}
