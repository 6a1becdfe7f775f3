/* A device clock with an offset and a drift, seen with lags, is mapped back onto the host's. */
#include "harness/gpu/clock_map.h"

#include "tests/unit/unit.h"

#define OFFSET_NS 7e12

static uint64_t on_device(double host_ns, double drift) {
    return (uint64_t)(OFFSET_NS + host_ns * (1 + drift));
}

/* Launches `gap_ns` apart. One in ten is handed over far too late, as by a thread that lost its CPU. */
static void assert_follows(double drift, double gap_ns, double tolerance_ns) {
    uint64_t seed = 5;
    struct clock_map map = {0};
    for (int i = 0; i < 20000; i++) {
        double queued = 1e9 + i * gap_ns, start = queued + 8e3, end = start + 20e3;
        bool is_late = i % 10 == 9;
        double launch_lag = is_late ? 3e6 : 1e3 + 2e3 * draw(&seed), end_lag = is_late ? 3e6 : 50e3 * draw(&seed);
        struct gpu_times times = {on_device(queued, drift), on_device(queued + 2e3, drift), on_device(start, drift),
                                  .end = on_device(end, drift)};
        struct gpu_times mapped =
            percycle_clock_map_times(&map, times, (struct clock_pair){times.queued, (uint64_t)(queued + launch_lag)},
                                     (struct clock_pair){times.end, (uint64_t)(end + end_lag)});
        assert_true(mapped.queued <= mapped.submitted && mapped.submitted <= mapped.start &&
                    mapped.start <= mapped.end);
        assert_true((double)mapped.queued >= queued - 3 && (double)mapped.end <= end + end_lag + 3);
        assert_near((double)mapped.start, start, tolerance_ns);
        assert_int_equal(mapped.end - mapped.start, times.end - times.start);
    }
}

TEST(it_follows_a_drift_either_way) {
    static const double drifts[] = {0, 500e-6, -500e-6};
    for (size_t i = 0; i < sizeof drifts / sizeof *drifts; i++) {
        assert_follows(drifts[i], 100e3, 3.2e3);
        assert_follows(drifts[i], 10e6, 20e3);
    }
}

TEST(a_tighter_bound_draws_no_command_over_the_one_before) {
    struct clock_map map = {0};
    struct gpu_times first =
        percycle_clock_map_times(&map, (struct gpu_times){1000, 1000, 2000, .end = 5000},
                                 (struct clock_pair){1000, 900900}, (struct clock_pair){5000, 990000});
    struct gpu_times second =
        percycle_clock_map_times(&map, (struct gpu_times){3000, 3000, 5000, .end = 9000},
                                 (struct clock_pair){3000, 902000}, (struct clock_pair){9000, 990000});
    assert_int_equal(second.start, first.end);
    assert_int_equal(second.end - second.start, 4000);
}

TEST(unknown_times_stay_unknown_and_disordered_ones_are_ordered) {
    struct gpu_times mapped =
        percycle_clock_map_times(&(struct clock_map){0}, (struct gpu_times){0, 0, 5000, .end = 6000},
                                 (struct clock_pair){0, 1}, (struct clock_pair){7000, 107000});
    assert_true(mapped.queued == 0 && mapped.submitted == 0);
    assert_near((double)mapped.start, 105000, 3);
    mapped = percycle_clock_map_times(&(struct clock_map){0}, (struct gpu_times){4000, 5500, 5000, .end = 6000},
                                      (struct clock_pair){4000, 104000}, (struct clock_pair){6000, 107000});
    assert_int_equal(mapped.start, mapped.submitted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_a_drift_either_way),
        cmocka_unit_test(a_tighter_bound_draws_no_command_over_the_one_before),
        cmocka_unit_test(unknown_times_stay_unknown_and_disordered_ones_are_ordered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
