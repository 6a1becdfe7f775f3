/* `percycle report`: merges result files, and writes any format. */
#include "harness/cli/commands.h"
#include "harness/run/delivery.h"
#include "results/input.h"
#include "results/merge.h"

#define NAME "percycle report"

static bool merge_files(struct result *merged, const struct texts *paths, struct problem *problem) {
    if (paths->count == 0)
        return PROBLEM(problem, "name at least one result file");
    for (size_t i = 0; i < paths->count; i++) {
        struct result *result = percycle_load_result(paths->items[i], problem);
        if (!result)
            return false;
        percycle_merge_result(merged, result,
                              paths->count > 1 ? percycle_arena_text(&merged->arena, "%s: ", paths->items[i]) : "");
        percycle_result_free(result);
    }
    return true;
}

int percycle_report_command(int argc, char **argv) {
    struct problem problem = {"out of memory"};
    struct result *merged = percycle_result_new();
    if (!merged)
        return percycle_refuse(NAME, &problem);
    struct texts paths = {0};
    struct delivery delivery = {&percycle_result_type, .arena = &merged->arena};
    const struct flag flags[] = {
        {"format", "NAME", "The format of stdout: table, md, csv or json", percycle_take_format, &delivery},
        {"out", "FILE", "Write to FILE, in the format of its extension, and not to stdout", percycle_take_out,
         &delivery},
        {0},
    };
    struct command command = {NAME, "FILE.json... [flags]",
                              "Merges result files: totals of the same row are summed, and its samples pooled.", flags,
                              &paths};
    int status = percycle_parse_flags(&command, &merged->arena, argc, argv);
    if (status == STATUS_GO_ON && !merge_files(merged, &paths, &problem))
        status = percycle_refuse(NAME, &problem);
    if (status == STATUS_GO_ON)
        status = percycle_deliver(&delivery, merged, delivery.has_format || !delivery.paths.count, NAME) ? STATUS_FINE
                                                                                                         : STATUS_USAGE;
    percycle_result_free(merged);
    return status;
}
