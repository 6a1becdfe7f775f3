/* Loads several files as one. */
#ifndef PERCYCLE_RESULTS_FORMATS_INPUT_RESULT_FILES_H
#define PERCYCLE_RESULTS_FORMATS_INPUT_RESULT_FILES_H

#include "base/problem.h"
#include "results/model/result.h"

struct comparison_file {
    const char *path;
    struct json_object *json;
};

/* All zeros is an empty list. */
struct comparison_files {
    struct arena arena;
    struct comparison_file *items;
    size_t count;
};

/* Returns the files merged into one result, or NULL on failure. Notes name the shards and ranks that are missing. A
 * file of `machine --peaks` among others gives only its peaks. If every file holds a comparison and `comparisons` is
 * not NULL, that gets them, and this returns NULL. */
struct result *percycle_result_files_load(const struct texts *paths, struct comparison_files *comparisons,
                                          struct problem *problem);

/* Frees the files, and leaves the list empty. */
void percycle_comparison_files_free(struct comparison_files *comparisons);

#endif
