/* Keeps the library's slow work from disturbing the program, and the program's signal handlers from disturbing it. */
#ifndef PERCYCLE_HARNESS_REGIONS_SLOW_PATH_H
#define PERCYCLE_HARNESS_REGIONS_SLOW_PATH_H

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#define PERCYCLE_INTERNAL __attribute__((visibility("hidden")))

/* This model needs no call to find the variable, and no allocation on a thread's first use. */
#define PERCYCLE_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* A guard calls `undo` if a signal handler jumps out of the code between its push and its pop, or ends the thread.
 * Blocking signals would take system calls. A guard lies on the stack, and guards nest. */
struct guard {
    struct _pthread_cleanup_buffer buffer;
};

void percycle_guard_push(struct guard *guard, void (*undo)(void *state), void *state);
void percycle_guard_pop(struct guard *guard);

/* This holds the program's state while a thread is on the slow path. There errno and the floating-point environment are
 * saved, cancellation is off, and a signal handler cannot enter the slow path again. */
struct slow_path {
    int saved_errno, cancel_state;
    fenv_t floating_point; /* NaN means "not measured" here, and the program may trap it */
    struct guard guard;
};

/* Enters the slow path. Returns false, and does nothing, if this thread is on it already. */
bool percycle_slow_path_enter(struct slow_path *slow_path);

/* Does the same on behalf of a region, which may be in a signal handler. The work must not use the heap or the
 * registry's lock, and may be abandoned at any instruction. */
bool percycle_slow_path_enter_for_region(struct slow_path *slow_path);

/* Puts back what a successful entry saved. */
void percycle_slow_path_leave(struct slow_path *slow_path);

/* Leaves a slow path that was entered for a region. It is for exit(), since the work that a signal handler has
 * interrupted will then never resume. */
void percycle_slow_path_abandon(void);

/* Blocks signals around work that cannot be abandoned, and saves the old mask in `before`. Faults still arrive, and so
 * do the signals that would end a stuck program. */
void percycle_slow_path_block_signals(sigset_t *before);

#endif
