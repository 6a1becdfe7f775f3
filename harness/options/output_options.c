#include "harness/options/output_options.h"

#include "harness/runtime/rank.h"
#include "harness/runtime/settings.h"

#include <unistd.h>

bool percycle_take_format(void *target, const char *value, struct problem *problem) {
    struct output_options *output = target;
    output->has_format = true;
    return percycle_output_format_by_name(output->type, value, &output->format, problem);
}

bool percycle_take_out(void *target, const char *value, struct problem *problem) {
    struct output_options *output = target;
    char *path = percycle_arena_alloc(output->arena, PATH_MAX);
    if (!path)
        return PROBLEM(problem, "out of memory");
    ARENA_APPEND(output->arena, output->paths, path);
    char buffer[PATH_MAX];
    const char *pattern = output->is_per_rank ? percycle_pattern_for_rank(buffer, value) : value;
    return percycle_expand_path(path, pattern, false, problem) && percycle_output_check(output->type, path, problem);
}

bool percycle_output_write(const struct output_options *output, const void *document, bool prints,
                           const char *speaker) {
    struct problem problem;
    bool ok = true;
    for (size_t i = 0; i < output->paths.count; i++) {
        if (!percycle_output_save(output->type, document, output->paths.items[i], &problem)) {
            percycle_say(speaker, "%s", problem.text);
            ok = false;
        }
    }
    if ((prints || !ok) && !percycle_output_print(output->type, document, output->format, STDOUT_FILENO, &problem)) {
        percycle_say(speaker, "%s", problem.text);
        ok = false;
    }
    return ok;
}

int percycle_status_of_result(const struct result *result, bool is_written) {
    FOR_EACH_CHILD (row, &result->rows.root)
        if (row->error)
            return STATUS_FAILED;
    return is_written ? STATUS_FINE : STATUS_USAGE;
}
