/* This tells what a file is without running it. A bench binary is known by its ELF note. */
#ifndef PERCYCLE_HARNESS_AB_ELF_NOTE_H
#define PERCYCLE_HARNESS_AB_ELF_NOTE_H

#include <stdbool.h>

enum file_kind {
    FILE_OTHER,
    FILE_UNREADABLE,
    FILE_SCRIPT,
    FILE_LIBRARY,
    FILE_BENCH_LIBRARY, /* a shared library that calls percycle_main() */
    FILE_BENCH_BINARY,
    FILE_OLD_BENCH_BINARY, /* it imports percycle_main() and has no note, as with percycle 0.2 */
};

enum file_kind percycle_file_kind(const char *path);

/* Returns whether `text` stands among the names of the symbols and libraries that an ELF file links to. */
bool percycle_file_links_to(const char *path, const char *text);

/* Returns whether two ELF files are for one architecture. A build folder may hold a sysroot for another. */
bool percycle_file_has_machine_of(const char *path, const char *other);

#endif
