/* These prepare each call of the loop, outside its timing. */
#include "harness/bench/worker/body.h"

#include <string.h>

void percycle_before_each(percycle_bench *bench, void (*function)(void *), void *argument) {
    if (bench->stage != STAGE_BEFORE_LOOP)
        percycle_body_fail(bench, "percycle_before_each must come before PROFILE_LOOP");
    bench->before_each = function;
    bench->before_each_argument = argument;
}

static void add_pool(percycle_bench *bench, const char *caller, struct input_pool pool) {
    if (bench->stage != STAGE_BEFORE_LOOP)
        percycle_body_fail(bench, "%s must come before PROFILE_LOOP", caller);
    if (pool.bytes == 0)
        return;
    if (!pool.input)
        percycle_body_fail(bench, "%s was given NULL", caller);
    ARENA_APPEND(&bench->arena, bench->pools, pool);
    if (bench->arena.failed)
        percycle_body_fail(bench, "out of memory");
}

void percycle_restore(percycle_bench *bench, void *data, size_t bytes) {
    add_pool(bench, "percycle_restore", (struct input_pool){data, .bytes = bytes, .count = 1});
}

void percycle_rotate(percycle_bench *bench, void *input, const void *pool, size_t bytes, size_t count) {
    size_t pool_bytes;
    if (!pool || count == 0 || __builtin_mul_overflow(bytes, count, &pool_bytes))
        percycle_body_fail(bench, "percycle_rotate needs a pool of one input or more");
    if ((uintptr_t)input < (uintptr_t)pool + pool_bytes && (uintptr_t)pool < (uintptr_t)input + bytes)
        percycle_body_fail(bench, "percycle_rotate would overwrite its pool: the input must lie outside that");
    add_pool(bench, "percycle_rotate", (struct input_pool){input, pool, bytes, .count = count});
}

void percycle_inputs_enter_loop(percycle_bench *bench) {
    for (size_t i = 0; i < bench->pools.count; i++) {
        struct input_pool *pool = &bench->pools.items[i];
        if (!pool->items)
            pool->items = memcpy(percycle_alloc(bench, pool->bytes), pool->input, pool->bytes);
    }
}

size_t percycle_inputs_count(const percycle_bench *bench) {
    size_t most = 1;
    for (size_t i = 0; i < bench->pools.count; i++)
        most = bench->pools.items[i].count > most ? bench->pools.items[i].count : most;
    return most;
}

bool percycle_inputs_need_preparing(const percycle_bench *bench) {
    return bench->before_each || bench->pools.count > 0;
}

void percycle_inputs_prepare(percycle_bench *bench) {
    for (size_t i = 0; i < bench->pools.count; i++) {
        struct input_pool *pool = &bench->pools.items[i];
        memcpy(pool->input, pool->items + pool->next * pool->bytes, pool->bytes);
        pool->next = (pool->next + 1) % pool->count;
    }
    if (bench->before_each)
        bench->before_each(bench->before_each_argument);
}
