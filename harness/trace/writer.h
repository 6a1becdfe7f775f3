/* Moves what the threads have recorded into the file. Only one thread at a time uses it. */
#ifndef PERCYCLE_HARNESS_TRACE_WRITER_H
#define PERCYCLE_HARNESS_TRACE_WRITER_H

#include "harness/regions/thread_buffer.h"
#include "harness/runtime/setup.h"

extern const char *const percycle_loss_names[LOSSES];

/* Makes the file, as an empty trace. NULL if it cannot. */
struct writer *percycle_writer_open(const struct setup *setup, bool needs_pid, struct problem *problem);

/* Writes all that has been recorded so far. The last pass adds the calls that are still open, and closes the file.
 * Needs the plain locale, and every signal blocked. */
void percycle_writer_pass(struct writer *writer, bool is_last);

/* After the last pass. */
void percycle_writer_free(struct writer *writer);

/* In a forked child. */
void percycle_writer_disown(struct writer *writer);

#endif
