#include "harness/bench/cases/cache_sizes.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY "@memory"

const struct cache *percycle_cache_at_level(const struct topology *topology, int level) {
    for (size_t i = 0; i < topology->cache_count; i++) {
        const struct cache *cache = &topology->caches[i];
        if (cache->level == level && cache->bytes > 0 && strcmp(cache->type, "instruction") != 0)
            return cache;
    }
    return NULL;
}

/* Four times the largest cache. Where that is very large, twice must do: every process has to fill it first. */
uint64_t percycle_cache_size_beyond_all(const struct topology *topology) {
    const uint64_t least = 128 << 20, ample = 256 << 20;
    uint64_t largest = 0;
    for (size_t i = 0; i < topology->cache_count; i++)
        largest = topology->caches[i].bytes > largest ? topology->caches[i].bytes : largest;
    return 4 * largest < least ? least : 4 * largest < ample ? 4 * largest : 2 * largest < ample ? ample : 2 * largest;
}

static struct topology this_machine;

static void load_this_machine(void) {
    percycle_topology_load(&this_machine, -1); /* a failure leaves no caches */
    percycle_topology_free(&this_machine);
}

bool percycle_cache_size_is_meant(const char *text) {
    return strncmp(text, MEMORY, strlen(MEMORY)) == 0 ||
           (strncmp(text, "@L", 2) == 0 && isdigit((unsigned char)text[2]));
}

bool percycle_cache_size_parse(const char *text, uint64_t *size) {
    /* Only drivers read axes, so no worker pays for hwloc. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_this_machine);
    bool is_memory = text[1] != 'L';
    const struct cache *cache = is_memory ? NULL : percycle_cache_at_level(&this_machine, text[2] - '0');
    uint64_t bytes = is_memory ? percycle_cache_size_beyond_all(&this_machine) : cache ? cache->bytes : 0;
    *size = bytes;
    for (char *rest = (char *)text + strlen(is_memory ? MEMORY : "@L1"); *rest;) {
        char operation = *rest++;
        if ((operation != '*' && operation != '/') || !isdigit((unsigned char)*rest))
            return false;
        errno = 0;
        uint64_t operand = strtoull(rest, &rest, 10);
        if (operand == 0 || errno || (operation == '*' && __builtin_mul_overflow(*size, operand, size)))
            return false;
        *size /= operation == '/' ? operand : 1;
    }
    return *size > 0 || bytes == 0;
}
