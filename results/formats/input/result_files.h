/* The result files that a command line names. */
#ifndef PERCYCLE_RESULTS_FORMATS_INPUT_RESULT_FILES_H
#define PERCYCLE_RESULTS_FORMATS_INPUT_RESULT_FILES_H

#include "base/problem.h"
#include "results/model/result.h"

/* Returns the files merged into one result, or NULL on failure. An argument is a file, a folder of .json files, or a
 * list of those joined by commas. Notes name the shards and ranks that are missing. A file of `machine --peaks` among
 * others gives only its peaks. If the only argument is a file, `comparison` is as for percycle_result_load(). */
struct result *percycle_result_files_load(const struct texts *arguments, struct json_object **comparison,
                                          struct problem *problem);

/* Returns whether the arguments name that file, by any path. */
bool percycle_result_files_include(const char *path, const struct texts *arguments);

#endif
