/* Benchmarks of a loop of known length, for machines with a PMU or for --count. */
#include "tests/programs/known.h"

#include <percycle.h>
#include <pthread.h>

BENCH(known, "laps=4,400") {
    long laps = (long)percycle_arg(bench, "laps");
    PROFILE_LOOP(known_loop(laps));
}

static void prepare(void *unused) {
    (void)unused;
    known_loop(20);
}

BENCH(prepared, "laps=4") {
    long laps = (long)percycle_arg(bench, "laps");
    percycle_before_each(bench, prepare, NULL);
    PROFILE_LOOP(known_loop(laps));
}

static void *run_on_own_thread(void *unused) {
    known_loop(4000);
    return unused;
}

BENCH(own_thread) {
    percycle_uses_threads(bench, 1);
    pthread_t thread;
    PROFILE_LOOP(if (pthread_create(&thread, NULL, run_on_own_thread, NULL) == 0) pthread_join(thread, NULL));
}
