/* The file that PERCYCLE_OUT, percycle_write() or --out names by a pattern.
 *
 * Its format follows from the pattern, and never from what a field expands to: a host's name may have dots in it. */
#ifndef PERCYCLE_HARNESS_RUNTIME_OUT_FILE_H
#define PERCYCLE_HARNESS_RUNTIME_OUT_FILE_H

#include "results/formats/output.h"

#include <limits.h>

/* Finds the format that the pattern's extension names. An ending with a field in it, as in out.%p, is no extension,
 * and so stands for the table. Returns false if `type` has no such format. */
bool percycle_out_file_format(const struct document_type *type, const char *pattern, enum format *format,
                              struct problem *problem);

/* Expands the pattern into `path`. Returns whether it names a format of `type` and a file that could be written. */
bool percycle_out_file_check(const struct document_type *type, const char *pattern, char path[static PATH_MAX],
                             struct problem *problem);

#endif
