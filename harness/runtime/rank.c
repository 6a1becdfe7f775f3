#include "harness/runtime/rank.h"

#include "base/path.h"
#include "base/whole_file.h"

#include <stdlib.h>
#include <string.h>

long percycle_rank(void) {
    /* MPI comes first: under mpirun in a Slurm job, every rank inherits one SLURM_PROCID. */
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = secure_getenv(names[i]);
        if (value && value[0] && !value[strspn(value, "0123456789")])
            return strtol(value, NULL, 10);
    }
    return -1;
}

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

const char *percycle_pattern_for_rank(char buffer[static PATH_MAX], const char *pattern) {
    if (percycle_rank() < 1 || !pattern[0] || percycle_path_has_field(pattern, "rp") ||
        percycle_is_written_in_place(pattern))
        return pattern;
    return percycle_path_add_suffix(buffer, pattern, "rank%r", &(struct problem){""}) ? buffer : pattern;
}
