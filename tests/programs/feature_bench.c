/* Benchmarks that check, from the inside, what the harness promises them. */
#include <percycle.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void work(size_t steps) {
    for (size_t i = 0; i < steps; i++)
        PERCYCLE_KEEP(i);
}

BENCH(work, "n=100,1Ki", "order=up,down") {
    size_t n = percycle_arg(bench, "n");
    percycle_note(bench, "order %s", percycle_arg_text(bench, "order"));
    percycle_metric("half", (double)n / 2);
    PROFILE_LOOP(work(n), 8 * n, 2 * n, 4 * n);
}

static int cpus_of_this_thread(void) {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
}

BENCH(placed) {
    percycle_check(bench, cpus_of_this_thread() == 1, "not pinned");
    percycle_note(bench, "thread %d on CPU %d", percycle_thread_index(bench), sched_getcpu());
    percycle_note(bench, "process %d", getpid());
    PROFILE_LOOP(work(100), .ops = 100);
}

BENCH(allocates, "bytes=1,5000,3Mi") {
    size_t bytes = percycle_arg(bench, "bytes");
    char *memory = percycle_alloc(bench, bytes);
    unsigned char is_resident[1024];
    percycle_check(bench, mincore(memory, bytes, is_resident) == 0, "the first buffer does not start its page");
    percycle_check(bench, is_resident[(bytes - 1) / (size_t)sysconf(_SC_PAGESIZE)] & 1, "not touched");
    percycle_check(bench, memory[0] == 0 && memcmp(memory, memory + 1, bytes - 1) == 0, "not zeroed");
    PROFILE_LOOP(memory[0]++);
}

BENCH(prints) {
    puts("from the kernel");
    PROFILE_LOOP(work(100));
}

static void arm(void *is_armed) {
    *(int *)is_armed += 1;
}

BENCH(prepared) {
    int is_armed = 0, was_always_armed_once = 1;
    percycle_before_each(bench, arm, &is_armed);
    PROFILE_LOOP({
        was_always_armed_once &= is_armed == 1;
        is_armed = 0;
    });
    percycle_check(bench, was_always_armed_once && !is_armed, "set-up and calls did not alternate");
}

BENCH(optimised_away) {
    PROFILE_LOOP((void)0);
}

BENCH(negative_work) {
    PROFILE_LOOP(work(100), -8, 2);
}

static void *help(void *cpus) {
    PROFILE("helper", work(20000));
    *(int *)cpus = cpus_of_this_thread();
    return NULL;
}

BENCH(own_threads, "team=2,9999") {
    percycle_uses_threads(bench, (int)percycle_arg(bench, "team"));
    pthread_t helper;
    int cpus = 0;
    PROFILE_LOOP(if (pthread_create(&helper, NULL, help, &cpus) == 0) pthread_join(helper, NULL), .ops = 20000);
    percycle_check(bench, cpus == 2, "the helper had %d CPUs", cpus);
}

static void drop_pages(void *memory) {
    madvise(memory, 10 * (size_t)sysconf(_SC_PAGESIZE), MADV_DONTNEED);
    *(volatile char *)memory = 1;
}

/* The set-up faults once, and the call nine times. */
BENCH(faults) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory = mmap(NULL, 10 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    percycle_before_each(bench, drop_pages, (void *)memory);
    PROFILE_LOOP(for (size_t i = 0; i < 10; i++) memory[i * page] = 1);
}

BENCH(typed, "x=-2", "size=720p,4k") {
    percycle_metric("double", percycle_arg_double(bench, "x"));
    percycle_metric("signed", (double)percycle_arg_signed(bench, "x"));
    if (strcmp(percycle_arg_text(bench, "size"), "unsigned") == 0)
        percycle_arg(bench, "x");
    PROFILE_LOOP(work(10));
}

static void run_entry(percycle_bench *bench) {
    size_t steps = *(const size_t *)percycle_data(bench);
    PROFILE_LOOP(work(steps), .ops = steps);
}

__attribute__((constructor)) static void register_table(void) {
    static const size_t steps[] = {50, 70};
    for (int i = 0; i < 2; i++)
        percycle_register(i ? "table_b" : "table_a", i ? "k=1..2" : getenv("AXES_OF_TABLE_A"), run_entry, &steps[i]);
}
