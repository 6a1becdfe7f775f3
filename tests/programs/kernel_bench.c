/* Kernels as people first write them. Each row says, in its work, metrics or failure, what the harness gave it. */
#include <math.h>
#include <percycle.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void spin(void) {
    for (int i = 0; i < 50; i++)
        PERCYCLE_KEEP(i);
}

static void *add_three_ops(void *unused) {
    spin();
    percycle_add_work((percycle_work){.ops = 3});
    return unused;
}

static void add_in_region(void) {
    PROFILE("inner", percycle_add_work((percycle_work){.ops = 100}));
}

BENCH(work_around) {
    percycle_add_work((percycle_work){.bytes_read = 5});
    PROFILE_LOOP(spin(), .ops = 2);
    percycle_add_work((percycle_work){1, 10, 7});
}

BENCH(work_inside) {
    add_three_ops(NULL);
    PROFILE_LOOP((add_three_ops(NULL), percycle_metric("depth", 4)), .ops = 2);
    percycle_add_work((percycle_work){.bytes_written = 7});
}

BENCH(work_and_regions) {
    add_in_region();
    PROFILE_LOOP((add_in_region(), add_three_ops(NULL)));
}

BENCH(work_of_a_thread) {
    pthread_t thread;
    PROFILE_LOOP(if (pthread_create(&thread, NULL, add_three_ops, NULL) == 0) pthread_join(thread, NULL));
}

BENCH(work_negative) {
    PROFILE_LOOP(percycle_add_work((percycle_work){.ops = (uint64_t)-1, .bytes_read = 2}));
}

BENCH(work_varies) {
    uint64_t state = 0;
    PROFILE_LOOP((spin(), percycle_add_work(
                              (percycle_work){.ops = 1000 + ((state = state * 6364136223846793005 + 1) >> 40) % 7})));
}

BENCH(staggered) {
    uint64_t lines = 0;
    for (int i = 0; i < 64; i++) {
        size_t bytes = i % 16 ? 800 : 2 << 20;
        char *buffer = percycle_alloc(bench, bytes);
        percycle_check(bench, (uintptr_t)buffer % 64 == 0 && !buffer[0] && !buffer[bytes - 1], "buffer %d is bad", i);
        lines |= 1ULL << (uintptr_t)buffer % 4096 / 64;
        if (i == 11)
            percycle_note(bench, "the twelfth starts at %d", (int)((uintptr_t)buffer % 4096));
    }
    percycle_check(bench, lines == UINT64_MAX, "two buffers start on the same line");
    PROFILE_LOOP(spin());
}

BENCH(aligned, "alignment=4096", "offset=0", "page=0") {
    size_t alignment = percycle_arg(bench, "alignment"), offset = percycle_arg(bench, "offset"), bytes = 1 << 20;
    for (int i = 0; i < 3; i++) {
        char *buffer = percycle_alloc_aligned(bench, bytes, alignment, offset, percycle_arg(bench, "page"));
        percycle_check(bench, (uintptr_t)buffer % alignment == offset, "buffer %d is misplaced", i);
        memset(buffer, 1, bytes);
    }
    PROFILE_LOOP(spin());
}

BENCH(named_memory) {
    static char table[1000];
    percycle_uses_memory(bench, table + 3, sizeof table - 3);
    PROFILE_LOOP(PERCYCLE_KEEP(table[999]));
}

BENCH(in_place, "to=nan,infinity,denormal,nothing,nan_at_once", "restores=0,1") {
    const char *to = percycle_arg_text(bench, "to");
    static volatile float x, factor;
    x = strcmp(to, "nan_at_once") == 0 ? -1 : 2;
    factor = to[0] == 'i' ? 1e6F : to[0] == 'd' ? 1e-6F : 1;
    if (percycle_arg(bench, "restores"))
        percycle_restore(bench, (float *)&x, sizeof x);
    PROFILE_LOOP(x = to[1] == 'a' ? sqrtf(x) - 2 : x * factor);
}

BENCH(in_place_on_a_pool_with_nan) {
    static const float pool[] = {4, -1};
    float x;
    percycle_rotate(bench, &x, pool, sizeof x, 2);
    PROFILE_LOOP(x = sqrtf(x));
}

BENCH(rotates) {
    static const int pool[] = {10, 11, 12};
    int input = 0, kept[2] = {0}, calls = 0, wrong = 0;
    percycle_rotate(bench, &input, pool, sizeof input, 3);
    percycle_restore(bench, kept, sizeof kept);
    kept[1] = 7;
    PROFILE_LOOP({
        wrong += input != 10 + calls++ % 3 || kept[1] != 7;
        input = kept[1] = -1;
    });
    percycle_check(bench, !wrong, "%d calls had the wrong input", wrong);
}

BENCH(rotates_in_its_pool) {
    int pool[3] = {0};
    percycle_rotate(bench, pool, pool, sizeof *pool, 3);
    PROFILE_LOOP(spin());
}

BENCH(chain, "timing=throughput,latency") {
    uint64_t x = 5, calls = 0;
    PROFILE_CHAIN(x, (x++, calls++), .ops = 2);
    percycle_metric("last_result", x == 5 + calls && calls > 1 ? -1 : (double)x);
}

BENCH(chain_without_axis) {
    int x = 0;
    PROFILE_CHAIN(x, x ^= 1);
}

/* The loop's own counter shows how many calls follow this one before the clock is read. */
BENCH(plain) {
    int has_overlapped = 0;
    PROFILE_LOOP(has_overlapped |= percycle_calls_ > 1);
    percycle_metric("has_overlapped", has_overlapped);
}
