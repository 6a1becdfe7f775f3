/* Writes a file whole or not at all. Writing and checking return 0 or an errno. */
#ifndef PERCYCLE_BASE_WHOLE_FILE_H
#define PERCYCLE_BASE_WHOLE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether `path` names a device, a pipe or an open descriptor. Such a name must stay as it is. */
bool percycle_is_written_in_place(const char *path);

/* A link is followed, and an old file's permissions are kept. A device or a pipe is written in place. */
int percycle_write_whole_file(const char *path, const char *bytes, size_t size);

/* Whether that would be allowed. */
int percycle_check_writable(const char *path);

#endif
