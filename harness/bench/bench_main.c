/* A bench binary's command line. The same binary is the driver and, with a flag that only drivers pass, a worker. */
#include "base/text.h"
#include "harness/bench/driver/interrupt.h"
#include "harness/bench/driver/pass_instructions.h"
#include "harness/bench/driver/progress.h"
#include "harness/bench/driver/schedule.h"
#include "harness/bench/worker/start.h"
#include "harness/options/output_options.h"
#include "harness/runtime/setup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct invocation {
    struct run_options options;
    struct delivery delivery;
    struct cases cases;
    const char *name;
    bool lists, counts;
};

static int parse_arguments(struct invocation *invocation, int argc, char **argv) {
    struct run_options *options = &invocation->options;
    const struct flag flags[] = {
        {"list", NULL, "Print the IDs of the cases, and run nothing", percycle_take_switch, &invocation->lists},
        PERCYCLE_CASE_FLAGS(options),
        {"budget", "TIME", "Wall time for each case, set-up included (default 260ms)", percycle_take_time,
         &options->budget_ns},
        {"rounds", "N", "Processes for each case; each gives one sample (default 10)", percycle_take_positive,
         &options->rounds},
        {"events", "LIST", "Count these events too; `percycle events` lists them", percycle_take_events, options},
        {"count", NULL, "Count instructions under Valgrind, exactly, and measure no time", percycle_take_switch,
         &invocation->counts},
        {"format", "NAME", "The format of stdout: table, md, csv, json, gbench or html", percycle_take_format,
         &invocation->delivery},
        {"out", "FILE", "Also write the result to FILE, in the format of its extension", percycle_take_out,
         &invocation->delivery},
        {"in-process", NULL, "Start no workers, for gdb and perf; a crash ends the run", percycle_take_switch,
         &options->in_process},
        {0},
    };
    struct command command = {invocation->name, "[flags]",
                              /* `percycle ab` knows a static bench binary by the first three words. */
                              "Runs percycle benchmarks, and prints their cycles per call and work per cycle.\n"
                              "Exit status: 0 fine, 2 bad usage or nothing to run, 3 a case failed.",
                              flags, NULL};
    return percycle_parse_flags(&command, &options->arena, argc, argv);
}

static bool choose_cases(struct invocation *invocation, struct problem *problem) {
    struct run_options *options = &invocation->options;
    const struct catalogue *catalogue = percycle_own_catalogue();
    if (!catalogue)
        return PROBLEM(problem, "out of memory");
    return percycle_expand_cases(options, catalogue, &invocation->cases, problem) &&
           percycle_check_choice(options, catalogue, invocation->cases.count, problem) &&
           (!invocation->counts || percycle_can_count(options, problem));
}

static int list_cases(const struct cases *cases) {
    for (size_t i = 0; i < cases->count; i++) {
        percycle_put_printable(stdout, cases->items[i].id);
        putchar('\n');
    }
    return fflush(stdout) == 0 ? STATUS_FINE : STATUS_USAGE;
}

static void count(struct invocation *invocation, struct venue *venue, struct result *result) {
    char path[PATH_MAX];
    struct program self = {realpath("/proc/self/exe", path) ? path : program_invocation_name,
                           .name = program_invocation_name};
    percycle_catch_interrupts();
    for (size_t i = 0; i < invocation->cases.count; i++) {
        const struct bench_case *spec = &invocation->cases.items[i];
        struct case_run run;
        percycle_show_progress("counting", i, invocation->cases.count, spec->id);
        if (percycle_begin_case(&run, venue, &self, spec, spec->id, result))
            percycle_count_case(venue, &run);
    }
    percycle_clear_progress();
    result->partial = percycle_interrupting_signal() != 0;
    percycle_venue_describe(venue, invocation->cases.items[0].benchmark, result);
    percycle_describe_counting(result);
}

static void measure(struct invocation *invocation, struct venue *venue, struct result *result) {
    /* This path still names the same file if the binary is rebuilt during the run. */
    struct program self = {invocation->options.in_process ? NULL : "/proc/self/exe", .name = program_invocation_name};
    fflush(stdout);
    int own_stdout = invocation->options.in_process ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (own_stdout >= 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        percycle_add_note(result, &result->notes,
                          "--in-process: the rounds shared one process, so the spread between processes is unknown");
    }
    percycle_catch_interrupts();
    percycle_measure_cases(venue, &self, &invocation->cases, result);
    percycle_venue_describe(venue, invocation->cases.items[0].benchmark, result);
    if (own_stdout >= 0) {
        fflush(stdout);
        dup2(own_stdout, STDOUT_FILENO);
        close(own_stdout);
    }
}

/* Its file is written all the same, so that `report` can tell an empty shard from a missing one. */
static void describe_empty_shard(struct invocation *invocation, struct venue *venue, struct result *result) {
    percycle_say_shard_is_empty(invocation->name, invocation->options.shard);
    percycle_venue_describe(venue, NULL, result);
    if (invocation->counts)
        percycle_describe_counting(result);
}

static int run_cases(struct invocation *invocation) {
    struct problem problem = {"out of memory"};
    struct venue venue = {0};
    struct result *result = percycle_result_new();
    int status;
    if (result && percycle_venue_open(&venue, &invocation->options, &problem)) {
        (invocation->cases.count == 0 ? describe_empty_shard
         : invocation->counts         ? count
                                      : measure)(invocation, &venue, result);
        if (invocation->options.shard.count > 0) {
            percycle_context_set_number(result, "shard", invocation->options.shard.index);
            percycle_context_set_number(result, "shard_count", invocation->options.shard.count);
        }
        status =
            percycle_status_of_result(result, percycle_deliver(&invocation->delivery, result, true, invocation->name));
    } else {
        status = percycle_refuse(invocation->name, &problem);
    }
    percycle_venue_close(&venue);
    percycle_result_free(result);
    return status;
}

static int drive(struct invocation *invocation, int argc, char **argv) {
    struct problem problem;
    bool has_good_variables = percycle_init_options(&invocation->options, &problem);
    invocation->delivery =
        (struct delivery){&percycle_result_type, .arena = &invocation->options.arena, .is_per_rank = true};
    int status = parse_arguments(invocation, argc, argv);
    if (status != STATUS_GO_ON)
        return status;
    if (!has_good_variables || !choose_cases(invocation, &problem))
        return percycle_refuse(invocation->name, &problem);
    const char *out = invocation->options.settings.out;
    if (out && invocation->delivery.paths.count == 0 && !percycle_take_out(&invocation->delivery, out, &problem)) {
        percycle_say(invocation->name, "PERCYCLE_OUT: %s", problem.text);
        return STATUS_USAGE;
    }
    return invocation->lists ? list_cases(&invocation->cases) : run_cases(invocation);
}

int percycle_main(int argc, char **argv) {
    percycle_host_regions();
    percycle_serve_if_worker(argc, argv);
    struct invocation invocation = {.name = program_invocation_short_name};
    int status = drive(&invocation, argc, argv);
    percycle_free_options(&invocation.options);
    percycle_pass_on_interrupt();
    return status;
}
