#include "harness/regions/slow_path.h"

#include <errno.h>

/* The C library's longjmp() runs these, as it does for its own printf(). It exports them, but no longer declares them.
 */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int executes);

enum { NOT_SAVED = -1 };

static PERCYCLE_THREAD_LOCAL volatile enum { OUTSIDE, INSIDE, INSIDE_FOR_REGION } place;

void percycle_guard(struct guard *guard, void (*undo)(void *state), void *state) {
    _pthread_cleanup_push(&guard->buffer, undo, state);
}

void percycle_unguard(struct guard *guard) {
    _pthread_cleanup_pop(&guard->buffer, 0);
}

static void save(struct visit *visit) {
    visit->saved_errno = errno;
    feholdexcept(&visit->floating_point);
    fesetround(FE_TONEAREST);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit->cancel_state);
}

static void restore(void *state) {
    const struct visit *visit = state;
    if (visit->cancel_state != NOT_SAVED) {
        pthread_setcancelstate(visit->cancel_state, NULL);
        fesetenv(&visit->floating_point);
        errno = visit->saved_errno;
    }
    place = OUTSIDE;
}

bool percycle_enter(struct visit *visit) {
    if (place != OUTSIDE)
        return false;
    place = INSIDE;
    save(visit);
    return true;
}

bool percycle_enter_for_region(struct visit *visit) {
    if (place != OUTSIDE)
        return false;
    visit->cancel_state = NOT_SAVED;
    percycle_guard(&visit->guard, restore, visit);
    place = INSIDE_FOR_REGION;
    save(visit);
    return true;
}

void percycle_leave(struct visit *visit) {
    bool is_guarded = place == INSIDE_FOR_REGION;
    restore(visit);
    if (is_guarded)
        percycle_unguard(&visit->guard);
}

void percycle_forget_region_visit(void) {
    if (place == INSIDE_FOR_REGION)
        place = OUTSIDE;
}

void percycle_hold_handlers(sigset_t *before) {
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
