/* The files that a command line names. */
#ifndef PERCYCLE_RESULTS_FORMATS_INPUT_INPUT_PATHS_H
#define PERCYCLE_RESULTS_FORMATS_INPUT_INPUT_PATHS_H

#include "base/arena.h"
#include "base/problem.h"

struct input_paths {
    struct texts files; /* in order of name, and each once */
    struct texts folders;
    struct texts runs; /* of several files: the digests that their merge keeps as "merged_from" in its context */
};

/* Fills in `found`, which starts as zeros. An argument is a file, a folder of .json files, or a list of those joined by
 * commas. What a command has made from a folder and written into it is left out, unless it has nothing else. */
bool percycle_input_paths_find(struct arena *arena, const struct texts *arguments, struct input_paths *found,
                               struct problem *problem);

/* Appends the name of each of `outputs` that lies in one of the folders. A document that keeps those names as
 * "folder_outputs" in its context is left out the next time. */
void percycle_input_paths_name_outputs(struct arena *arena, const struct input_paths *inputs,
                                       const struct texts *outputs, struct texts *names);

/* Leaves out each file whose runs a merged file among the others holds too, and sets `runs`. Returns false if two
 * merged files hold only some of the same runs. */
bool percycle_input_paths_drop_merged(struct arena *arena, struct input_paths *inputs, struct problem *problem);

#endif
