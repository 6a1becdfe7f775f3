/* PERCYCLE_TRACE: when the trace begins and ends, and the thread that writes it. */
#ifndef PERCYCLE_HARNESS_TRACE_TRACE_H
#define PERCYCLE_HARNESS_TRACE_TRACE_H

#include "harness/trace/writer.h"

/* Asks for a trace. The caller does this once, before any other thread traces, and keeps what `config` points to. */
void percycle_trace_configure(struct trace_config config);

/* Makes the file's name gain the process ID, for a process that is one of many with the same variable. */
void percycle_trace_use_own_file(void);

/* Returns whether a trace has been asked for. It makes no file. */
bool percycle_trace_is_wanted(void);

/* Returns whether this process is being traced. The first call makes the file, or warns. The caller is on the slow
 * path, as it is for the next. */
bool percycle_trace_begin(void);

/* Gives the calling thread's new table a buffer, if this process is being traced. */
void percycle_trace_add_thread(struct table *table);

/* Starts the writer's thread, unless it is running. The caller holds the pool's lock. */
void percycle_trace_start_writer(void);

/* Writes what is left, and stops the writer for good. */
void percycle_trace_end(bool is_unloading);

/* Frees the buffers, their tables and the writer. It follows the end of the trace, if the library is being unloaded. */
void percycle_trace_free(void);

/* Drops the parent's trace in a forked child, which gets one of its own if it records anything. */
void percycle_trace_forget_parent(void);

/* Counts what is missing from the trace so far. */
void percycle_trace_report_losses(struct result *result);

#endif
