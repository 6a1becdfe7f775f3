/* Moves what the threads have recorded into the file. Only one thread at a time uses it. */
#ifndef PERCYCLE_HARNESS_TRACE_WRITER_H
#define PERCYCLE_HARNESS_TRACE_WRITER_H

#include "base/problem.h"
#include "harness/regions/thread_buffer.h"

struct trace_config {
    const char *pattern; /* of the file's name, absolute; NULL if there is no trace */
    long rank;           /* for %r */
    bool is_csv;
    uint64_t limit; /* on the calls and dispatches that are written */
    const struct event_list *events;
};

extern const char *const percycle_loss_names[LOSSES];

/* Makes the file, as an empty trace, and returns its writer, or NULL if it cannot. */
struct writer *percycle_writer_open(const struct trace_config *config, bool needs_pid, struct problem *problem);

/* Writes all that has been recorded so far. The last pass adds the calls that are still open, and closes the file.
 * Needs the plain locale, and every signal blocked. */
void percycle_writer_pass(struct writer *writer, bool is_last);

/* Frees the writer, after its last pass. */
void percycle_writer_free(struct writer *writer);

/* Closes the descriptor that a forked child has inherited. */
void percycle_writer_disown(struct writer *writer);

#endif
