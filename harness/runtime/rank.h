/* A process as one of the ranks of an MPI or Slurm job. */
#ifndef PERCYCLE_HARNESS_RUNTIME_RANK_H
#define PERCYCLE_HARNESS_RUNTIME_RANK_H

#include <limits.h>

/* Returns this process's MPI or Slurm rank, or -1. */
long percycle_rank(void);

/* Returns how many ranks the job has, or -1. */
long percycle_rank_count(void);

/* Returns the pattern for this rank's file: `pattern` itself or `buffer`. The ranks of a job would overwrite each
 * other's file, so a name with neither %r nor %p gains the suffix "rank%r". Rank 0 keeps the name, which a script may
 * expect. */
const char *percycle_pattern_for_rank(char buffer[static PATH_MAX], const char *pattern);

#endif
