/* `percycle report`: merges result files, and writes any format. */
#include "harness/cli/commands.h"
#include "harness/cli/result_files.h"
#include "harness/run/delivery.h"

#define NAME "percycle report"

static int report(const struct texts *paths, const struct delivery *delivery) {
    struct problem problem;
    struct result *merged = percycle_load_results(paths, &problem);
    if (!merged)
        return percycle_refuse(NAME, &problem);
    bool is_delivered = percycle_deliver(delivery, merged, delivery->has_format || !delivery->paths.count, NAME);
    int status = percycle_status_of_result(merged, is_delivered);
    percycle_result_free(merged);
    return status;
}

int percycle_report_command(int argc, char **argv) {
    struct arena arena = {0};
    struct texts paths = {0};
    struct delivery delivery = {&percycle_result_type, .arena = &arena};
    const struct flag flags[] = {
        {"format", "NAME", "The format of stdout: table, md, csv, json or gbench", percycle_take_format, &delivery},
        {"out", "FILE", "Write to FILE, in the format of its extension, and not to stdout", percycle_take_out,
         &delivery},
        {0},
    };
    struct command command = {NAME, "FILE.json|FOLDER... [flags]",
                              "Merges result files: totals of the same row are summed, and its samples pooled.", flags,
                              &paths};
    int status = percycle_parse_flags(&command, &arena, argc, argv);
    status = status == STATUS_GO_ON ? report(&paths, &delivery) : status;
    percycle_arena_free(&arena);
    return status;
}
