/* `percycle ab`: two builds against each other, interleaved. */
#include "harness/ab/ab_run.h"
#include "harness/ab/libraries.h"
#include "harness/bench/driver/interrupt.h"
#include "harness/bench/driver/pass_instructions.h"
#include "harness/cli/commands.h"
#include "harness/cli/gate.h"

#define NAME "percycle ab"

static void describe(const struct venue *venue, const struct build *build, const char *path, struct result *result,
                     bool counts) {
    const struct benchmark *benchmark = build->items[0].catalogue.items;
    percycle_venue_describe(venue, benchmark, result);
    percycle_context_set_text(result, "program", path);
    if (counts)
        percycle_describe_counting(result);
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
    struct venue venue = {0};
    struct result *const results[SIDES] = {percycle_result_new(), percycle_result_new()};
    bool ok = (results[OLD] && results[NEW]) || PROBLEM(problem, "out of memory");
    ok = ok && (paths->count == SIDES || PROBLEM(problem, "name two bench binaries or two build folders: OLD NEW"));
    ok = ok && (!counts || percycle_can_count(options, problem)) &&
         percycle_open_builds(options, paths->items, builds, problem) && percycle_venue_open(&venue, options, problem);
    if (ok && counts && (builds[OLD].is_script || builds[NEW].is_script))
        ok = PROBLEM(problem, "%s is a script; counting instructions needs the binary itself",
                     paths->items[builds[OLD].is_script ? OLD : NEW]);
    bool has_work = ok && (has_cases(&builds[OLD]) || has_cases(&builds[NEW]));
    if (ok && !has_work)
        percycle_say_shard_is_empty(NAME, options->shard);
    if (has_work) {
        percycle_catch_interrupts();
        percycle_note_common_libraries(gate->comparison.store, builds);
        percycle_hold_contest(&venue, builds, results, &gate->comparison);
        for (int side = OLD; side <= NEW; side++)
            describe(&venue, &builds[side], paths->items[side], results[side], counts);
    }
    int status = has_work ? percycle_gate_finish(gate, results[OLD], results[NEW])
                 : ok     ? STATUS_FINE
                          : percycle_refuse(NAME, problem);
    percycle_venue_close(&venue);
    percycle_result_free(results[OLD]);
    percycle_result_free(results[NEW]);
    return status;
}

int percycle_ab_command(int argc, char **argv) {
    struct problem problem = {"out of memory"};
    struct gate gate;
    if (!percycle_gate_init(&gate, NAME, 0.02))
        return percycle_refuse(NAME, &problem);
    gate.delivery.is_per_rank = true;
    struct run_options options;
    bool has_good_variables = percycle_init_options(&options, &problem);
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
    int status = percycle_parse_flags(&command, &options.arena, argc, argv);
    if (status == STATUS_GO_ON)
        status = has_good_variables ? run(&gate, &options, &paths, &problem) : percycle_refuse(NAME, &problem);
    percycle_free_options(&options);
    percycle_result_free(gate.comparison.store);
    percycle_pass_on_interrupt();
    return status;
}
