/* The trace's file, in a program that may close any descriptor, fork, or exec another that has the same variable. */
#ifndef PERCYCLE_HARNESS_TRACE_FILE_H
#define PERCYCLE_HARNESS_TRACE_FILE_H

#include "base/problem.h"

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

struct trace_file {
    int fd;
    char path[PATH_MAX];
    dev_t device;
    ino_t inode;
    bool is_stream; /* a pipe or a device, which can only be added to */
    uint64_t size;
};

/* Makes an empty file. If another process is tracing into that one, or this one was before an exec, the name gains the
 * process ID. */
bool percycle_trace_file_open(struct trace_file *file, const char *pattern, long rank, bool needs_pid,
                              struct problem *problem);
void percycle_trace_file_close(struct trace_file *file);

/* In a forked child: closes the parent's descriptor. */
void percycle_trace_file_disown(struct trace_file *file);

/* The rest return 0 or an errno. This one opens the file again if the descriptor is no longer ours. */
int percycle_trace_file_reopen(struct trace_file *file);

/* After a failure the file has its old size. A stream takes no notice of `offset`. */
int percycle_trace_file_put(struct trace_file *file, uint64_t offset, const char *bytes, size_t size);

/* Makes an empty file beside `file`. It then takes that one's place in one step, or is removed if `error` is not 0. */
int percycle_trace_file_draft(const struct trace_file *file, struct trace_file *draft);
int percycle_trace_file_replace(struct trace_file *file, struct trace_file *draft, int error);

#endif
