/* Built twice for `percycle ab`, with IS_NEW as 0 and 1. The slowdown is so large that no noise can hide it. */
#include <percycle.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef IS_NEW
#define IS_NEW 0
#endif

static void work(int steps) {
    uint64_t state = 3;
    for (int step = 0; step < steps; step++) {
        state *= state;
        PERCYCLE_OPAQUE(state);
    }
}

BENCH(steady) {
    PROFILE_LOOP(work(1000));
}

BENCH(slowed) {
    PROFILE_LOOP({
        PROFILE("untouched", work(1000));
        PROFILE("outer", PROFILE("culprit", work(IS_NEW ? 19000 : 1000)));
    });
}

/* Most batches of the new build are as fast as the old one's. */
BENCH(with_a_rare_cost) {
    if (!getenv("MAY_WAIT"))
        percycle_skip(bench, "only for tests of the mean");
    unsigned calls = 0;
    PROFILE_LOOP(work(IS_NEW && ++calls % 512 == 0 ? 20000 * 512 : 1000));
}

BENCH(resized) {
    PROFILE_LOOP(work(1000), .ops = IS_NEW ? 2000 : 1000);
}

BENCH(broken) {
    PROFILE_LOOP(IS_NEW ? abort() : work(1000));
}

BENCH(waits, "old=long,ever") {
    int is_stuck = !IS_NEW && percycle_arg_text(bench, "old")[0] == 'e';
    if (!getenv("MAY_WAIT"))
        percycle_skip(bench, "only for tests of the timeout");
    PROFILE_LOOP(usleep(IS_NEW ? 500000 : 1000));
    if (is_stuck)
        pause();
}

static void go_wrong(const char *how) {
    if (how[0] == 'h')
        pause();
    abort();
}

/* The new build goes wrong only in its later workers, which share a socket with the old build's. */
BENCH(worsens, "how=hangs,crashes", "in=set_up,loop") {
    const char *how = percycle_arg_text(bench, "how"), *where = percycle_arg_text(bench, "in");
    if (!getenv("MAY_WAIT"))
        percycle_skip(bench, "only for tests of the peer socket");
    bool worsens = IS_NEW && mkdir((char[]){how[0], where[0], '\0'}, 0700) != 0;
    PERCYCLE_KEEP(percycle_alloc(bench, 8 << 20));
    if (worsens && where[0] == 's')
        go_wrong(how);
    int calls = 0;
    PROFILE_LOOP(worsens && ++calls > 100 ? go_wrong(how) : work(1000));
}

static char *watched_page;
static volatile sig_atomic_t touches;

static void count_touch(int number) {
    (void)number;
    touches++;
    mprotect(watched_page, 1, PROT_READ);
}

/* Only an eviction touches its page, which it locks again in each call. */
BENCH(watched) {
    if (!getenv("MAY_WAIT"))
        percycle_skip(bench, "only for tests of --cold");
    watched_page = percycle_alloc(bench, 64);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count_touch}, NULL);
    int calls = 0;
    PROFILE_LOOP((calls++, mprotect(watched_page, 1, PROT_NONE)));
    percycle_metric("calls_untouched", calls - touches);
}

BENCH(unwanted) {
    percycle_skip(bench, "not here");
}

#if IS_NEW
BENCH(fresh) {
#else
BENCH(dropped) {
#endif
    PROFILE_LOOP(work(1000));
}

/* An AVX-512 instruction, which a test only runs under Valgrind. */
#ifdef __x86_64__
BENCH(wide) {
    if (!getenv("UNDER_VALGRIND"))
        percycle_skip(bench, "only for --count");
    PROFILE_LOOP(__asm__ volatile("vpxord %%zmm0, %%zmm0, %%zmm0" ::: "xmm0"));
}
#endif
