/* Writes a file whole or not at all. Both functions return 0 or an errno. */
#ifndef PERCYCLE_RESULTS_WHOLE_FILE_H
#define PERCYCLE_RESULTS_WHOLE_FILE_H

#include <stddef.h>

/* A link is followed, and an old file's permissions are kept. A device or a pipe is written in place. */
int percycle_write_whole_file(const char *path, const char *bytes, size_t size);

/* Whether that would be allowed. */
int percycle_check_writable(const char *path);

#endif
