/* `percycle ab`: two builds against each other, interleaved. */
#include "harness/ab/ab_run.h"
#include "harness/ab/libraries.h"
#include "harness/bench/driver/interrupt.h"
#include "harness/bench/driver/pass_instructions.h"
#include "harness/cli/commands.h"
#include "harness/cli/gate.h"
#include "harness/revisions/revision_pair.h"

#define NAME "percycle ab"

/* This holds what the command line says of the two sides. */
struct sides {
    struct texts operands;
    const char *old_revision, *build_command;
};

static bool take_old_revision(void *target, const char *value, struct problem *problem) {
    struct sides *sides = target;
    /* `ab main --git topic` would swap the sides, and pass a slowdown as a gain. */
    if (sides->old_revision || sides->operands.count > 0)
        return PROBLEM(problem, "give it once, before both revisions: --git OLD [NEW]");
    sides->old_revision = value;
    return true;
}

static void describe(const struct run_env *env, const struct build *build, struct result *result, bool counts) {
    percycle_run_env_describe(env, build->count > 0 ? build->items[0].benchmarks.items : NULL, result);
    result->context.program = percycle_arena_text_if_any(&result->arena, build->name);
    if (env->options->shard.count > 0) {
        result->context.shard = env->options->shard.index;
        result->context.shard_count = env->options->shard.count;
    }
    if (counts)
        percycle_instructions_pass_describe(result);
}

static void note_left_out(const struct build *build, struct result *store) {
    for (size_t i = 0; i < build->notes.count; i++)
        percycle_notes_add(&store->arena, &store->notes, NOTE_SET_UP, "%s", build->notes.items[i]);
}

static bool has_cases(const struct build *build) {
    for (size_t i = 0; i < build->count; i++)
        if (build->items[i].cases.count > 0)
            return true;
    return false;
}

/* No program is ever replaced, but a script that stands for one is known only now. */
static bool spares_binaries(const struct output_options *output, const struct build *build, struct problem *problem) {
    for (size_t i = 0; i < build->count; i++) {
        const char *path = build->items[i].program.path;
        if (!percycle_output_spares(output, &(struct texts){&path, 1}, problem))
            return false;
    }
    return true;
}

/* What an interrupt has cut short is no mistake of the user's. */
static int refuse(const struct problem *problem) {
    return percycle_interrupt_signal() ? STATUS_USAGE : percycle_refuse(NAME, problem);
}

static int compare_builds(struct gate *gate, struct run_options *options, struct build builds[static SIDES],
                          struct problem *problem) {
    bool counts = gate->comparison.metric == METRIC_INSTRUCTIONS;
    struct library_check libraries = {0};
    struct run_env env = {0};
    struct result *const results[SIDES] = {percycle_result_new(), percycle_result_new()};
    bool ok = (results[SIDE_OLD] && results[SIDE_NEW]) || PROBLEM(problem, "out of memory");
    ok = ok && percycle_builds_open(options, builds, &libraries, problem) &&
         spares_binaries(&gate->output, &builds[SIDE_OLD], problem) &&
         spares_binaries(&gate->output, &builds[SIDE_NEW], problem) && percycle_run_env_open(&env, options, problem);
    const char *script = builds[SIDE_OLD].script ? builds[SIDE_OLD].script : builds[SIDE_NEW].script;
    if (ok && counts && script)
        ok = PROBLEM(problem, "%s is a script; counting instructions needs the binary itself", script);
    bool has_work = ok && (has_cases(&builds[SIDE_OLD]) || has_cases(&builds[SIDE_NEW]));
    if (ok && !has_work)
        percycle_shard_say_empty(NAME, options->shard);
    if (has_work) {
        percycle_interrupt_catch();
        percycle_ab_run(&env, builds, results, &gate->comparison);
        percycle_libraries_note_shared(&libraries, gate->comparison.store);
        ok = !libraries.is_refused || PROBLEM(problem, "%s", libraries.refusal.text);
    }
    for (int side = SIDE_OLD; ok && side <= SIDE_NEW; side++) {
        note_left_out(&builds[side], gate->comparison.store);
        describe(&env, &builds[side], results[side], counts);
    }
    int status = ok ? percycle_gate_finish(gate, results[SIDE_OLD], results[SIDE_NEW]) : refuse(problem);
    percycle_run_env_close(&env);
    percycle_result_free(results[SIDE_OLD]);
    percycle_result_free(results[SIDE_NEW]);
    return status;
}

/* A bad --cpu or clock should not wait for two builds to be found out. */
static bool check_run_env(const struct run_options *options, struct problem *problem) {
    struct run_env env;
    bool ok = percycle_run_env_open(&env, options, problem);
    percycle_run_env_close(&env);
    return ok;
}

static bool spares_sources(const struct output_options *output, const struct repository *repository,
                           struct problem *problem) {
    for (size_t i = 0; i < output->paths.count; i++)
        if (percycle_repository_tracks(repository, output->paths.items[i]))
            return PROBLEM(problem, "--out: %s is a file of the repository, and would be replaced",
                           output->paths.items[i]);
    return true;
}

static int compare_revisions(struct gate *gate, struct run_options *options, const struct sides *sides,
                             struct problem *problem) {
    if (!check_run_env(options, problem))
        return refuse(problem);
    const char *new_revision = sides->operands.count > 0 ? sides->operands.items[0] : NULL;
    struct builder builder;
    struct revision_pair pair;
    int status;
    if (percycle_builder_open(&builder, NAME, sides->build_command, problem) &&
        spares_sources(&gate->output, &builder.repository, problem) &&
        percycle_revision_pair_build(&pair, &builder, sides->old_revision, new_revision, problem)) {
        struct build builds[SIDES] = {
            {pair.old_is_built ? pair.old.folder : NULL, pair.old.label, pair.old.working_folder, .may_be_empty = true},
            {pair.new.folder, pair.new.label, .working_folder = pair.new.working_folder},
        };
        status = compare_builds(gate, options, builds, problem);
    } else {
        status = refuse(problem);
    }
    percycle_builder_close(&builder);
    return status;
}

static bool check_sides(const struct sides *sides, struct problem *problem) {
    if (sides->old_revision)
        return sides->operands.count < SIDES || PROBLEM(problem, "name one revision or two: --git OLD [NEW]");
    if (sides->build_command)
        return PROBLEM(problem, "--build goes only with --git");
    return sides->operands.count == SIDES ||
           PROBLEM(problem, "name two bench binaries or two build folders: OLD NEW; or revisions: --git OLD [NEW]");
}

/* `--` may also stand before a binary whose name begins with a dash. */
static void take_sides_after_dashes(struct sides *sides, struct run_options *options) {
    struct texts *rest = &options->program_arguments;
    for (; !sides->old_revision && sides->operands.count < SIDES && rest->count > 0; rest->items++, rest->count--)
        ARENA_APPEND(&options->arena, sides->operands, rest->items[0]);
}

static int run(struct gate *gate, struct run_options *options, struct sides *sides, struct problem *problem) {
    take_sides_after_dashes(sides, options);
    if (!check_sides(sides, problem) ||
        (gate->comparison.metric == METRIC_INSTRUCTIONS && !percycle_instructions_pass_check(options, problem)))
        return refuse(problem);
    if (sides->old_revision)
        return compare_revisions(gate, options, sides, problem);
    const char *const *paths = sides->operands.items;
    struct build builds[SIDES] = {{paths[SIDE_OLD], .name = paths[SIDE_OLD]},
                                  {paths[SIDE_NEW], .name = paths[SIDE_NEW]}};
    return compare_builds(gate, options, builds, problem);
}

int percycle_ab_command(int argc, char **argv) {
    struct problem problem = {"out of memory"};
    struct gate gate;
    if (!percycle_gate_init(&gate, NAME, 0.02, 0.1))
        return percycle_refuse(NAME, &problem);
    gate.output.is_per_rank = true;
    struct run_options options;
    bool has_good_variables = percycle_options_init(&options, &problem);
    struct sides sides = {0};
    const struct flag flags[] = {
        {"git", "OLD", "Build the revisions OLD and NEW (default: the working tree), and compare those",
         take_old_revision, &sides},
        {"build", "COMMAND", "With --git: run this at the top of each tree (default: a CMake Release build)",
         percycle_take_text, &sides.build_command},
        PERCYCLE_GATE_FLAGS(&gate, "2%", "10%"),
        PERCYCLE_CASE_FLAGS(&options),
        {"budget", "TIME", "Wall time for a case, on average (default 900ms)", percycle_take_time, &options.budget_ns},
        {"rounds", "N", "Screen on N pairs of processes and confirm on 2N, whatever the time", percycle_take_positive,
         &options.rounds},
        {0},
    };
    struct command command = {
        NAME, "OLD NEW [flags]",
        "Runs two bench binaries, or those of two build folders, against each other.\n"
        "`percycle ab --git OLD [NEW]` builds two revisions first, each in a temporary tree. Without NEW,\n"
        "it compares the working tree with its merge base with OLD.\n"
        "Arguments after the two sides and `--` go to the binaries' own `main`.\n" PERCYCLE_GATE_STATUSES,
        flags, &sides.operands};
    options.program_arguments = percycle_flags_cut_at_dashes(&argc, argv);
    int status = percycle_flags_parse(&command, &options.arena, argc, argv);
    if (status == STATUS_GO_ON)
        status = has_good_variables ? run(&gate, &options, &sides, &problem) : percycle_refuse(NAME, &problem);
    percycle_options_free(&options);
    percycle_result_free(gate.comparison.store);
    percycle_interrupt_pass_on();
    return status;
}
