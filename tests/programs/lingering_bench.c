/* Cases to interrupt. The sixth worker of each but the first makes the file "stuck", and hangs in its loop. By then
 * `percycle ab` has looked for each side's threads, has a pair behind it, and lets the next pair hand over directly. */
#include <percycle.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STUCK_WORKER = 6 };

static void work(void) {
    for (int i = 0; i < 100; i++)
        PERCYCLE_KEEP(i);
}

static bool is_my_turn_to_hang(void) {
    for (char name[] = "1"; name[0] < '0' + STUCK_WORKER; name[0]++)
        if (mkdir(name, 0700) == 0)
            return false;
    return true;
}

/* The alarm only tidies up after a test that fails. */
static void hang(void) {
    alarm(60);
    for (;;)
        pause();
}

static void say_so_and_hang(void) {
    mkdir("stuck", 0700);
    hang();
}

static void loop(percycle_bench *bench, void (*get_stuck)(void)) {
    bool hangs = is_my_turn_to_hang();
    PROFILE_LOOP(hangs ? get_stuck() : work());
}

/* A child that is deaf to polite signals, and one that leaves the process group and has a child of its own. */
static void fork_and_hang(void) {
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    if (fork() == 0)
        hang();
    if (fork() != 0)
        hang();
    setsid();
    if (fork() == 0)
        say_so_and_hang();
    hang();
}

static void fork_plainly_and_hang(void) {
    if (fork() == 0)
        say_so_and_hang();
    hang();
}

BENCH(first) {
    PROFILE_LOOP(work());
}

BENCH(hangs) {
    loop(bench, say_so_and_hang);
}

/* `percycle ab` stops such a worker while the other side runs. */
BENCH(threaded) {
    percycle_uses_threads(bench, 1);
    loop(bench, say_so_and_hang);
}

BENCH(forks) {
    loop(bench, fork_and_hang);
}

BENCH(forks_plainly) {
    loop(bench, fork_plainly_and_hang);
}
