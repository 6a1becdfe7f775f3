/* The result files that a command line names. */
#ifndef PERCYCLE_RESULTS_FORMATS_INPUT_RESULT_FILES_H
#define PERCYCLE_RESULTS_FORMATS_INPUT_RESULT_FILES_H

#include "base/problem.h"
#include "results/model/result.h"

/* Merges them into one result, or is NULL. An argument is a file, a folder of .json files, or a list of those joined by
 * commas. Notes name the shards and ranks that are missing. A file of `machine --peaks` among others gives only its
 * peaks. */
struct result *percycle_result_files_load(const struct texts *arguments, struct json_object **comparison,
                                          struct problem *problem);

/* Whether the arguments name that file, in any way. */
bool percycle_result_files_include(const char *path, const struct texts *arguments);

#endif
