/* Writes a file whole or not at all. */
#ifndef PERCYCLE_BASE_WHOLE_FILE_H
#define PERCYCLE_BASE_WHOLE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether `path` names a device, a pipe or an open descriptor. Such a name must stay as it is. */
bool percycle_is_written_in_place(const char *path);

/* Writes the file, and returns 0 or an errno. It follows a link, keeps an old file's permissions, and writes a device
 * or a pipe in place. */
int percycle_write_whole_file(const char *path, const char *bytes, size_t size);

/* Returns 0 if that would be allowed, or else the errno. It leaves no file behind. */
int percycle_check_writable(const char *path);

/* Returns whether both paths exist and lead to one file or folder, through any links. */
bool percycle_is_same_file(const char *left, const char *right);

/* Returns whether `path` leads to an ELF file, such as a program or a library. */
bool percycle_is_elf_file(const char *path);

#endif
