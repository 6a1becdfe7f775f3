/* A program whose own ways are hard on the library: it profiles its allocator, has small stacks, or ends oddly. */
#include "tests/programs/scenarios.h"

#include <percycle.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

void __libc_free(void *memory); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool profiles_free, exits_in_free;

/* The C library calls this at the very end of each thread, after its last destructor. */
void free(void *memory) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
    if (exits_in_free) {
        exits_in_free = false;
        raise(SIGTERM);
    }
    if (__atomic_load_n(&profiles_free, __ATOMIC_RELAXED))
        PROFILE("free", __libc_free(memory));
    else
        __libc_free(memory);
}

static void *use_heap(void *unused) {
    void *volatile memory = malloc(1);
    free(memory);
    return unused;
}

/* Prints how many descriptors it has gained. */
static void ends_threads(void) {
    PROFILE("main", (void)0);
    long before = entries_in("/proc/self/fd");
    __atomic_store_n(&profiles_free, true, __ATOMIC_RELAXED);
    for (int i = 0; i < 300; i++)
        run_threads(1, use_heap);
    __atomic_store_n(&profiles_free, false, __ATOMIC_RELAXED);
    printf("%ld\n", entries_in("/proc/self/fd") - before);
}

static ssize_t flush_in_region(void *unused, const char *bytes, size_t size) {
    (void)unused, (void)bytes;
    PROFILE("flushing", (void)0);
    return (ssize_t)size;
}

/* Streams are flushed after every destructor. */
static void flushes_last(void) {
    PROFILE("main", (void)0);
    fputs("buffered", fopencookie(NULL, "w", (cookie_io_functions_t){.write = flush_in_region}));
}

static void exits_in_snapshot(void) {
    PROFILE("main", (void)0);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = (void (*)(int))exit}, NULL);
    exits_in_free = true;
    percycle_write("/dev/null");
}

static void *record_first_and_write(void *unused) {
    PROFILE("first", (void)0);
    REQUIRE(percycle_write("snapshot.json") == 0);
    return unused;
}

static void *record_later(void *unused) {
    for (int i = 0; i < 100000; i++)
        PROFILE("later", (void)0);
    return unused;
}

static void run_on_stack(size_t kibibytes, void *(*function)(void *)) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    size_t bytes = kibibytes << 10, least = (size_t)PTHREAD_STACK_MIN; /* 128 KiB on arm64 */
    REQUIRE(pthread_attr_setstacksize(&attributes, bytes > least ? bytes : least) == 0);
    REQUIRE(pthread_create(&thread, &attributes, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void has_small_stacks(void) {
    run_on_stack(64, record_first_and_write);
    run_on_stack(16, record_later);
}

int main(int argc, char **argv) {
    (void)argc;
    alarm(100);
    static const struct scenario scenarios[] = {
        SCENARIO(ends_threads), SCENARIO(flushes_last), SCENARIO(exits_in_snapshot), SCENARIO(has_small_stacks), {0}};
    return run_scenario(scenarios, argv);
}
