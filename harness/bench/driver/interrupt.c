#include "harness/bench/driver/interrupt.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static pid_t driver;

static void on_signal(int number) {
    caught = number;
    /* Under --in-process, a child of the kernel has inherited this handler, and must still die of Ctrl-C. */
    if (getpid() != driver)
        percycle_interrupt_pass_on();
}

void percycle_interrupt_catch(void) {
    const struct sigaction action = {.sa_handler = on_signal};
    driver = getpid();
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would hide how a worker ended */
}

int percycle_interrupt_signal(void) {
    return caught;
}

void percycle_interrupt_pass_on(void) {
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
