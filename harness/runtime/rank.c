#include "harness/runtime/rank.h"

#include "base/whole_file.h"
#include "harness/runtime/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long percycle_rank_count(void) {
    /* Not SLURM_NTASKS: a batch script has that too, and is one process. */
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; percycle_rank() >= 0 && i < sizeof names / sizeof *names; i++) {
        const char *value = secure_getenv(names[i]);
        long count = value ? strtol(value, NULL, 10) : 0;
        if (count > percycle_rank())
            return count;
    }
    return -1;
}

static bool is_one_file_for_all(const char *pattern) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (strchr("rp", at[1]))
            return false;
    return pattern[0] && !percycle_is_written_in_place(pattern);
}

const char *percycle_pattern_for_rank(char buffer[static PATH_MAX], const char *pattern) {
    if (percycle_rank() < 1 || !is_one_file_for_all(pattern))
        return pattern;
    const char *dot = strrchr(pattern, '.');
    /* The ending of a name is read as its format, so one that has none gains no dot. */
    int length = dot && !strchr(dot, '/')
                     ? snprintf(buffer, PATH_MAX, "%.*s.rank%%r%s", (int)(dot - pattern), pattern, dot)
                     : snprintf(buffer, PATH_MAX, "%s-rank%%r", pattern);
    return length < PATH_MAX ? buffer : pattern;
}
