#include "harness/regions/slow_path.h"

#include <errno.h>

/* The C library's longjmp() runs these, as it does for its own printf(). It exports them, but no longer declares them.
 */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int executes);

enum { NOT_SAVED = -1 };

static PERCYCLE_THREAD_LOCAL volatile enum { OUTSIDE, INSIDE, INSIDE_FOR_REGION } place;

void percycle_guard_push(struct guard *guard, void (*undo)(void *state), void *state) {
    _pthread_cleanup_push(&guard->buffer, undo, state);
}

void percycle_guard_pop(struct guard *guard) {
    _pthread_cleanup_pop(&guard->buffer, 0);
}

static void save(struct slow_path *slow_path) {
    slow_path->saved_errno = errno;
    feholdexcept(&slow_path->floating_point);
    fesetround(FE_TONEAREST);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &slow_path->cancel_state);
}

static void restore(void *state) {
    const struct slow_path *slow_path = state;
    if (slow_path->cancel_state != NOT_SAVED) {
        pthread_setcancelstate(slow_path->cancel_state, NULL);
        fesetenv(&slow_path->floating_point);
        errno = slow_path->saved_errno;
    }
    place = OUTSIDE;
}

bool percycle_slow_path_enter(struct slow_path *slow_path) {
    if (place != OUTSIDE)
        return false;
    place = INSIDE;
    save(slow_path);
    return true;
}

bool percycle_slow_path_enter_for_region(struct slow_path *slow_path) {
    if (place != OUTSIDE)
        return false;
    slow_path->cancel_state = NOT_SAVED;
    percycle_guard_push(&slow_path->guard, restore, slow_path);
    place = INSIDE_FOR_REGION;
    save(slow_path);
    return true;
}

void percycle_slow_path_leave(struct slow_path *slow_path) {
    bool is_guarded = place == INSIDE_FOR_REGION;
    restore(slow_path);
    if (is_guarded)
        percycle_guard_pop(&slow_path->guard);
}

void percycle_slow_path_abandon(void) {
    if (place == INSIDE_FOR_REGION)
        place = OUTSIDE;
}

void percycle_slow_path_block_signals(sigset_t *before) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    static const int stoppers[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGTSTP, SIGALRM};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&held, faults[i]);
    for (size_t i = 0; i < sizeof stoppers / sizeof *stoppers; i++) {
        struct sigaction action;
        if (sigaction(stoppers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigdelset(&held, stoppers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, before);
}
