/* Every way in which a case can go wrong, between two that do not. */
#include <percycle.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void work(void) {
    for (int i = 0; i < 100; i++)
        PERCYCLE_KEEP(i);
}

BENCH(first) {
    PROFILE_LOOP(work());
}

BENCH(crashes) {
    PROFILE_LOOP(raise(SIGSEGV));
}

BENCH(aborts_after_its_loop) {
    PROFILE_LOOP(work());
    abort();
}

BENCH(hangs) {
    PROFILE_LOOP(pause());
}

BENCH(exits) {
    PROFILE_LOOP(exit(0));
}

BENCH(crashes_and_leaves_a_child) {
    if (fork() == 0)
        pause();
    raise(SIGBUS);
}

BENCH(closes_every_descriptor) {
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    PROFILE_LOOP(work());
}

BENCH(wrong_before) {
    percycle_check(bench, 2 + 2 == 5, "expected %d, got \"%d\"", 5, 4);
    abort();
}

BENCH(wrong_after) {
    PROFILE_LOOP(work());
    percycle_check(bench, 0, "wrong afterwards");
}

BENCH(wrong_on_one_thread) {
    percycle_check(bench, percycle_thread_index(bench) != percycle_thread_count(bench) - 1, "the last thread is wrong");
    PROFILE_LOOP(work());
}

BENCH(no_loop) {}

BENCH(two_loops) {
    PROFILE_LOOP(work());
    PROFILE_LOOP(work());
}

BENCH(breaks) {
    PROFILE_LOOP(break);
}

BENCH(returns) {
    PROFILE_LOOP(return );
}

BENCH(unknown_axis) {
    PERCYCLE_KEEP(percycle_arg(bench, "n"));
}

BENCH(too_large) {
    PERCYCLE_KEEP(percycle_alloc(bench, (size_t)1 << 50));
}

BENCH(skipped) {
    percycle_skip(bench, "not today");
}

BENCH(last) {
    PROFILE_LOOP(work());
}
