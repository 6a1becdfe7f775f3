/* Reads result files. */
#ifndef PERCYCLE_RESULTS_FORMATS_INPUT_INPUT_H
#define PERCYCLE_RESULTS_FORMATS_INPUT_INPUT_H

#include "base/problem.h"
#include "results/formats/formats.h"

enum { PERCYCLE_INPUT_LIMIT_MIB = 512 };

/* NULL on failure, with the file's name and the cause in `problem`. */
struct result *percycle_result_load(const char *path, struct problem *problem);

/* The same for a file's bytes, without the name. `text[size]` is a NUL. */
struct result *percycle_result_parse(const char *text, size_t size, struct problem *problem);

/* NULL unless `path` is a plain file that holds a comparison, so it may be tried after a load has failed. */
struct json_object *percycle_load_comparison_json(const char *path);

#endif
