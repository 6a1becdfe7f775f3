/* The trace's map of times, and the placing of commands on tracks. */
#include "harness/trace/queue_tracks.h"
#include "harness/trace/time_map.h"
#include "tests/unit/unit.h"

enum { STEP_TICKS = 100000000, FIRST_TICK = 1000000 };

static struct time_map map;

TEST(a_wrong_first_rate_is_corrected_and_a_steady_clock_needs_few_lines) {
    percycle_time_map_init(&map, (struct tick_pair){FIRST_TICK, 500}, 2.501);
    for (uint64_t step = 1; step <= 1000000; step++) {
        struct tick_pair now = {FIRST_TICK + step * STEP_TICKS, 500 + step * STEP_TICKS * 2 / 5 + step * 7 % 30};
        percycle_time_map_add(&map, now);
        assert_near((double)percycle_time_map_ns(&map, now.ticks), (double)now.ns, TIME_MAP_TOLERANCE_NS);
    }
    assert_in_range(map.count, 3, 100);
}

/* The rate swings by 100 parts in a million. */
static uint64_t wandering_ns(uint64_t step) {
    return (uint64_t)((double)step * STEP_TICKS / 2 + 1e5 * sin((double)step / 20));
}

TEST(a_wandering_clock_is_followed_and_what_was_mapped_stays) {
    enum { STEPS = 2000 };
    static uint64_t mapped[STEPS];
    percycle_time_map_init(&map, (struct tick_pair){FIRST_TICK, 0}, 2);
    for (uint64_t step = 1; step < STEPS; step++) {
        uint64_t ticks = FIRST_TICK + step * STEP_TICKS;
        percycle_time_map_add(&map, (struct tick_pair){ticks, wandering_ns(step)});
        mapped[step] = percycle_time_map_ns(&map, ticks);
        assert_near((double)mapped[step], (double)wandering_ns(step), TIME_MAP_TOLERANCE_NS);
    }
    for (uint64_t step = 1; step < STEPS; step++) {
        uint64_t ticks = FIRST_TICK + step * STEP_TICKS;
        assert_int_equal(percycle_time_map_ns(&map, ticks), mapped[step]);
        assert_true(percycle_time_map_ns(&map, ticks - 1) <= mapped[step]);
        assert_true(percycle_time_map_ns(&map, ticks + 1) >= mapped[step]);
    }
}

TEST(a_full_map_stays_in_order_and_close) {
    enum { STEPS = 3 * TIME_MAP_LINES };
    percycle_time_map_init(&map, (struct tick_pair){FIRST_TICK, 0}, 2);
    for (uint64_t step = 1; step < STEPS; step++)
        percycle_time_map_add(&map, (struct tick_pair){FIRST_TICK + step * STEP_TICKS, wandering_ns(step)});
    assert_in_range(map.count, TIME_MAP_LINES / 2, TIME_MAP_LINES);
    for (uint64_t step = 1; step < STEPS; step++)
        assert_near((double)percycle_time_map_ns(&map, FIRST_TICK + step * STEP_TICKS), (double)wandering_ns(step),
                    2e5);
}

static void *queues;

static unsigned place(const char *queue, uint64_t start, uint64_t end) {
    return percycle_queue_tracks_place(&queues, queue, (struct span){start, end})->number;
}

TEST(only_commands_that_overlap_get_another_track) {
    assert_int_equal(place("a", 100, 200), 1);
    assert_int_equal(place("b", 100, 200), 1);
    assert_int_equal(place("a", 300, 400), 1);
    assert_int_equal(place("a", 200, 300), 1);
    assert_int_equal(place("a", 0, 100), 1);
    assert_int_equal(place("a", 150, 160), 2);
    assert_int_equal(place("a", 50, 500), 3);
    assert_int_equal(place("a", 399, 401), 2);
}

TEST(old_commands_are_still_avoided_after_many_more) {
    for (uint64_t i = 0; i < 100000; i++)
        assert_int_equal(place("busy", 10 * (i ^ 1), 10 * (i ^ 1) + 5), 1);
    assert_int_equal(place("busy", 21, 23), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_first_rate_is_corrected_and_a_steady_clock_needs_few_lines),
        cmocka_unit_test(a_wandering_clock_is_followed_and_what_was_mapped_stays),
        cmocka_unit_test(a_full_map_stays_in_order_and_close),
        cmocka_unit_test(only_commands_that_overlap_get_another_track),
        cmocka_unit_test(old_commands_are_still_avoided_after_many_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
