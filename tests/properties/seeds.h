/* Runs a property on one seed after another. */
#ifndef TESTS_PROPERTIES_SEEDS_H
#define TESTS_PROPERTIES_SEEDS_H

#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdbool.h>

/* Each test program defines it. */
extern uint64_t current_seed;

static inline uint64_t seed_count(uint64_t usual) {
    const char *asked = getenv("SEEDS");
    return asked ? strtoull(asked, NULL, 10) : usual;
}

#define FOR_EACH_SEED(usual) for (current_seed = 1; current_seed <= seed_count(usual); current_seed++)

#define assert_property(condition, format, ...)                                               \
    do {                                                                                      \
        if (!(condition)) {                                                                   \
            fail_msg("seed %" PRIu64 ": %s: " format, current_seed, #condition, __VA_ARGS__); \
            abort(); /* never reached, which cmocka does not declare */                       \
        }                                                                                     \
    } while (0)

/* Returns a number from 0 to `count` - 1. */
static inline unsigned draw_below(uint64_t *seed, unsigned count) {
    return (unsigned)(draw(seed) * count);
}

static inline bool one_in(uint64_t *seed, unsigned count) {
    return draw_below(seed, count) == 0;
}

#endif
