#include "harness/options/output_options.h"

#include "harness/runtime/rank.h"
#include "harness/runtime/settings.h"

#include <unistd.h>

bool percycle_take_format(void *target, const char *value, struct problem *problem) {
    struct delivery *delivery = target;
    delivery->has_format = true;
    return percycle_format_by_name(delivery->type, value, &delivery->format, problem);
}

bool percycle_take_out(void *target, const char *value, struct problem *problem) {
    struct delivery *delivery = target;
    char *path = percycle_arena_alloc(delivery->arena, PATH_MAX);
    if (!path)
        return PROBLEM(problem, "out of memory");
    ARENA_APPEND(delivery->arena, delivery->paths, path);
    char buffer[PATH_MAX];
    const char *pattern = delivery->is_per_rank ? percycle_pattern_for_rank(buffer, value) : value;
    return percycle_expand_path(path, pattern, false, problem) && percycle_check_output(delivery->type, path, problem);
}

bool percycle_deliver(const struct delivery *delivery, const void *document, bool prints, const char *speaker) {
    struct problem problem;
    bool ok = true;
    for (size_t i = 0; i < delivery->paths.count; i++) {
        if (!percycle_save(delivery->type, document, delivery->paths.items[i], &problem)) {
            percycle_say(speaker, "%s", problem.text);
            ok = false;
        }
    }
    if ((prints || !ok) && !percycle_print(delivery->type, document, delivery->format, STDOUT_FILENO, &problem)) {
        percycle_say(speaker, "%s", problem.text);
        ok = false;
    }
    return ok;
}

int percycle_status_of_result(const struct result *result, bool is_delivered) {
    FOR_EACH_CHILD (row, &result->rows.root)
        if (row->error)
            return STATUS_FAILED;
    return is_delivered ? STATUS_FINE : STATUS_USAGE;
}
