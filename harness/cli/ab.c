/* `percycle ab`: two builds against each other, interleaved. */
#include "harness/ab/ab_run.h"
#include "harness/ab/libraries.h"
#include "harness/bench/driver/interrupt.h"
#include "harness/bench/driver/pass_instructions.h"
#include "harness/cli/commands.h"
#include "harness/cli/gate.h"

#define NAME "percycle ab"

static void describe(const struct run_env *env, const struct build *build, const char *path, struct result *result,
                     bool counts) {
    const struct benchmark *benchmark = build->items[0].benchmarks.items;
    percycle_run_env_describe(env, benchmark, result);
    result->context.program = percycle_arena_text_if_any(&result->arena, path);
    if (counts)
        percycle_instructions_pass_describe(result);
}

static bool has_cases(const struct build *build) {
    for (size_t i = 0; i < build->count; i++)
        if (build->items[i].cases.count > 0)
            return true;
    return false;
}

static int run(struct gate *gate, struct run_options *options, const struct texts *paths, struct problem *problem) {
    bool counts = gate->comparison.metric == METRIC_INSTRUCTIONS;
    struct build builds[SIDES] = {{0}, {0}};
    struct run_env env = {0};
    struct result *const results[SIDES] = {percycle_result_new(), percycle_result_new()};
    bool ok = (results[SIDE_OLD] && results[SIDE_NEW]) || PROBLEM(problem, "out of memory");
    ok = ok && (paths->count == SIDES || PROBLEM(problem, "name two bench binaries or two build folders: OLD NEW"));
    ok = ok && (!counts || percycle_instructions_pass_check(options, problem)) &&
         percycle_builds_open(options, paths->items, builds, problem) && percycle_run_env_open(&env, options, problem);
    if (ok && counts && (builds[SIDE_OLD].is_script || builds[SIDE_NEW].is_script))
        ok = PROBLEM(problem, "%s is a script; counting instructions needs the binary itself",
                     paths->items[builds[SIDE_OLD].is_script ? SIDE_OLD : SIDE_NEW]);
    bool has_work = ok && (has_cases(&builds[SIDE_OLD]) || has_cases(&builds[SIDE_NEW]));
    if (ok && !has_work)
        percycle_shard_say_empty(NAME, options->shard);
    if (has_work) {
        percycle_interrupt_catch();
        percycle_libraries_note_common(gate->comparison.store, builds);
        percycle_ab_run(&env, builds, results, &gate->comparison);
        for (int side = SIDE_OLD; side <= SIDE_NEW; side++)
            describe(&env, &builds[side], paths->items[side], results[side], counts);
    }
    int status = has_work ? percycle_gate_finish(gate, results[SIDE_OLD], results[SIDE_NEW])
                 : ok     ? STATUS_FINE
                          : percycle_refuse(NAME, problem);
    percycle_run_env_close(&env);
    percycle_result_free(results[SIDE_OLD]);
    percycle_result_free(results[SIDE_NEW]);
    return status;
}

int percycle_ab_command(int argc, char **argv) {
    struct problem problem = {"out of memory"};
    struct gate gate;
    if (!percycle_gate_init(&gate, NAME, 0.02))
        return percycle_refuse(NAME, &problem);
    gate.output.is_per_rank = true;
    struct run_options options;
    bool has_good_variables = percycle_options_init(&options, &problem);
    struct texts paths = {0};
    const struct flag flags[] = {
        PERCYCLE_GATE_FLAGS(&gate, "2%"),
        PERCYCLE_CASE_FLAGS(&options),
        {"budget", "TIME", "Wall time for a case, on average (default 900ms)", percycle_take_time, &options.budget_ns},
        {"rounds", "N", "Screen on N pairs of processes and confirm on 2N, whatever the time", percycle_take_positive,
         &options.rounds},
        {0},
    };
    struct command command = {
        NAME, "OLD NEW [flags]",
        "Runs two bench binaries, or those of two build folders, against each other.\n"
        "Exit status: 0 fine, 1 slower, 2 bad usage or nothing to compare, 3 a case failed or went missing.",
        flags, &paths};
    int status = percycle_flags_parse(&command, &options.arena, argc, argv);
    if (status == STATUS_GO_ON)
        status = has_good_variables ? run(&gate, &options, &paths, &problem) : percycle_refuse(NAME, &problem);
    percycle_options_free(&options);
    percycle_result_free(gate.comparison.store);
    percycle_interrupt_pass_on();
    return status;
}
