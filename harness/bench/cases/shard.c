#include "harness/bench/cases/shard.h"

#include "harness/options/flags.h"

#include <stdio.h>
#include <string.h>

bool percycle_take_shard(void *target, const char *value, struct problem *problem) {
    struct shard *shard = target;
    char index[32];
    const char *slash = strchr(value, '/');
    bool is_good = slash && snprintf(index, sizeof index, "%.*s", (int)(slash - value), value) < (int)sizeof index &&
                   percycle_take_index(&shard->index, index, problem) &&
                   percycle_take_positive(&shard->count, slash + 1, problem) && shard->index <= shard->count;
    if (!is_good)
        return PROBLEM(problem, "'%s' is not I/N, with I from 1 to N or from 0 to N - 1", value);
    shard->index = shard->index ? shard->index : shard->count;
    return true;
}

/* FNV-1a, whose low bits are weak, and then a mixing step. Shards of different releases must agree: never change it. */
static uint64_t hash(const char *text) {
    uint64_t state = 0xcbf29ce484222325;
    for (; *text; text++)
        state = (state ^ (unsigned char)*text) * 0x100000001b3;
    return (state ^ state >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

bool percycle_shard_holds(struct shard shard, const char *id) {
    return shard.count == 0 || hash(id) % (uint64_t)shard.count + 1 == (uint64_t)shard.index;
}

void percycle_shard_say_empty(const char *speaker, struct shard shard) {
    percycle_say(speaker, "shard %d/%d is empty: every case is in another", shard.index, shard.count);
}
