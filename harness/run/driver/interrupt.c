#include "harness/run/driver/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t caught;

static void on_signal(int number) {
    caught = number;
}

void percycle_catch_interrupts(void) {
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would hide how a worker ended */
}

int percycle_interrupting_signal(void) {
    return caught;
}

void percycle_pass_on_interrupt(void) {
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
