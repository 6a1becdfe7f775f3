/* This runs git or a build tool to its end, and leaves none of its processes behind. */
#ifndef PERCYCLE_HARNESS_REVISIONS_SUBPROCESS_H
#define PERCYCLE_HARNESS_REVISIONS_SUBPROCESS_H

#include "base/arena.h"
#include "base/problem.h"

/* This makes a list of arguments, with the NULL that ends it. */
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct subprocess {
    const char *const *arguments; /* the first is looked up on the PATH */
    const char *folder;           /* NULL for the current one */
    struct texts variables;       /* NAME=VALUE sets one, and NAME alone removes it */
    const char *input;
    size_t input_size;
    bool merges_errors; /* stderr goes to `output` too */

    /* A run sets these. Both texts end in a NUL. */
    int status; /* as a shell gives it, or -1 if the program did not run to its end */
    char *output, *errors;
    size_t output_size;
};

/* Returns whether the program exited with 0. Otherwise `problem` holds its complaint, or how it ended. The program has
 * no terminal. It is killed when this process is interrupted or dies, and so is all that it started. */
bool percycle_subprocess_run(struct subprocess *subprocess, struct arena *arena, struct problem *problem);

/* Returns the next of the NUL-ended records in the output, or NULL. The first follows a NULL `record`. */
char *percycle_subprocess_next_record(const struct subprocess *subprocess, char *record);

#endif
