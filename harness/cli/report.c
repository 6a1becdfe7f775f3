/* `percycle report`: merges result files, and writes any format. */
#include "base/json.h"
#include "harness/cli/commands.h"
#include "harness/options/output_options.h"
#include "results/analysis/roofline.h"
#include "results/formats/comparison/formats.h"
#include "results/formats/input/input.h"
#include "results/formats/input/result_files.h"
#include "results/model/peaks.h"

#define NAME "percycle report"

struct request {
    struct texts paths;
    const char *peaks_path;
    struct output_options output;
    bool is_strict;
};

static bool copy_peaks_from(struct result *result, const char *path, struct problem *problem) {
    struct result *peaks = percycle_result_load(path, NULL, problem);
    bool ok =
        peaks &&
        (peaks->context.peaks ||
         PROBLEM(problem, "%s: it holds no peaks; `percycle machine --peaks --out FILE.json` measures them", path));
    if (ok)
        percycle_peaks_copy(result, peaks);
    percycle_result_free(peaks);
    return ok || PROBLEM(problem, "--peaks: %s", problem->text);
}

/* Returns whether every shard and rank is there once. A gap goes to stderr unless the table has shown it. */
static bool check_coverage(const struct result *result, bool is_shown) {
    bool is_whole = true;
    for (size_t i = 0; i < result->notes.count; i++) {
        if (result->notes.items[i].kind != NOTE_COVERAGE)
            continue;
        is_whole = false;
        if (!is_shown)
            percycle_say(NAME, "%s", result->notes.items[i].text);
    }
    return is_whole;
}

static bool prints(const struct output_options *output) {
    return output->has_format || !output->paths.count;
}

/* Takes over `file`. The comparison was judged when it was made, so a slower row is no failure here. */
static int report_comparison(const struct request *request, struct json_object *file) {
    struct problem problem = {"out of memory"};
    struct comparison comparison = {.store = percycle_result_new()};
    struct output_options output = request->output;
    output.type = &percycle_comparison_type;
    bool suits = !request->peaks_path && !request->is_strict && output.format != FORMAT_GBENCH;
    bool ok = comparison.store &&
              (suits || PROBLEM(&problem, "this is a comparison; --peaks, --strict and gbench are for results")) &&
              percycle_comparison_from_json(&comparison, file, &problem);
    if (!ok)
        percycle_say(NAME, "%s: %s", request->paths.items[0], problem.text);
    int status = ok && percycle_output_write(&output, &comparison, prints(&output), NAME) ? STATUS_FINE : STATUS_USAGE;
    if (ok && percycle_comparison_count(&comparison, VERDICT_FAILED) +
                      percycle_comparison_count(&comparison, VERDICT_MISSING) >
                  0)
        status = STATUS_FAILED;
    percycle_result_free(comparison.store);
    json_object_put(file);
    return status;
}

static bool can_write(const struct output_options *output, struct problem *problem) {
    if (!percycle_output_check_formats(output, problem))
        return false;
    return output->format != FORMAT_JUNIT ||
           PROBLEM(problem, "--format: junit is for a comparison, and this is a result");
}

static int report(const struct request *request) {
    struct problem problem;
    struct json_object *comparison = NULL;
    struct result *merged = percycle_result_files_load(&request->paths, &comparison, &problem);
    if (comparison)
        return report_comparison(request, comparison);
    struct output_options output = request->output;
    output.type = &percycle_result_type;
    if (!merged || !can_write(&output, &problem) ||
        (request->peaks_path && !copy_peaks_from(merged, request->peaks_path, &problem))) {
        percycle_result_free(merged);
        return percycle_refuse(NAME, &problem);
    }
    percycle_roofline_place_rows(merged);
    int status = percycle_status_of_result(merged, percycle_output_write(&output, merged, prints(&output), NAME));
    bool is_whole = check_coverage(merged, prints(&output) && output.format == FORMAT_TABLE);
    if (request->is_strict && merged->partial) {
        percycle_say(NAME, "--strict: a run was interrupted, so cases may be missing");
        is_whole = false;
    }
    percycle_result_free(merged);
    return request->is_strict && !is_whole ? STATUS_FAILED : status;
}

int percycle_report_command(int argc, char **argv) {
    struct arena arena = {0};
    /* Only the file tells which kind of document it is, so the flags take the formats of both. */
    const struct document_type either = {.formats = percycle_result_type.formats | percycle_comparison_type.formats};
    struct request request = {.output = {&either, .arena = &arena}};
    const struct flag flags[] = {
        {"format", "NAME", "The format of stdout: table, md, csv, json, gbench, html, or junit for a comparison",
         percycle_take_format, &request.output},
        {"out", "FILE", "Write to FILE, in the format of its extension, and not to stdout", percycle_take_out,
         &request.output},
        {"peaks", "FILE", "Set each row against the ceilings of `percycle machine --peaks`", percycle_take_text,
         &request.peaks_path},
        {"strict", NULL, "Exit with 3 unless each shard and rank of one job is there, once and whole",
         percycle_take_switch, &request.is_strict},
        {0},
    };
    struct command command = {
        NAME, "FILE.json|FOLDER... [flags]",
        "Merges result files, such as shards or ranks: totals of the same row are summed, and its samples pooled.\n"
        "Given one stored comparison, it writes that in another format.",
        flags, &request.paths};
    int status = percycle_flags_parse(&command, &arena, argc, argv);
    status = status == STATUS_GO_ON ? report(&request) : status;
    percycle_arena_free(&arena);
    return status;
}
