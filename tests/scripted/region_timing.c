/* Regions against the scripted clock, on which every figure has one right value. */
#include "counters/ticks.h"
#include "harness/runtime/report.h"
#include "harness/runtime/setup.h"
#include "results/model/derived.h"
#include "tests/unit/unit.h"

#include <percycle.h>
#include <pthread.h>

/* The speed comes from a chain timed in whole ticks. */
#define assert_cycles(value, expected) assert_near(value, expected, 1 + 2e-4 * (expected))

static struct result *snapshot;

static const struct row *row_of(const char *id) {
    snapshot = snapshot ? snapshot : percycle_snapshot_regions();
    const struct row *row = percycle_row_find(&snapshot->rows, id);
    assert_non_null(row);
    return row;
}

static int start_afresh(void **state) {
    (void)state;
    percycle_result_free(snapshot);
    snapshot = NULL;
    percycle_reset();
    return 0;
}

TEST(cycles_are_not_ticks) {
    PROFILE("work", script_spend_cycles(3000), 6000, 1500, 300);
    assert_cycles(row_of("work")->cycles, 3000);
    assert_near(row_of("work")->ns_per_call, 1000, 0.1);
    assert_near(percycle_row_rate(row_of("work"), WORK_READ), 2, 1e-3);
    assert_near(percycle_row_rate(row_of("work"), WORK_OPS), 0.5, 1e-3);
    assert_int_equal(row_of("work")->clock, ROW_CLOCK_ESTIMATED);
    assert_int_equal(row_of("work")->notes.count, 0);
}

TEST(the_wrapper_is_taken_out_of_a_region_and_its_parents) {
    PROFILE("outer", PROFILE("middle", {
                script_spend_cycles(150000);
                for (int i = 0; i < 1000; i++)
                    PROFILE("empty", (void)0);
            }));
    assert_near(row_of("outer > middle > empty")->cycles, 0, 0);
    assert_near(row_of("outer > middle")->cycles, 150000, 150);
    assert_near(percycle_row_self_cycles(row_of("outer")), 0, 60);
    assert_holds(row_of("outer > middle > empty")->notes.items[0].text, "wrapper");
}

TEST(minimum_and_maximum_follow_every_call) {
    static const double lengths[] = {600, 600, 900, 750, 300, 450, 3000, 600};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        PROFILE("varied", script_spend_cycles(lengths[i]));
    assert_cycles(row_of("varied")->min_cycles, 300);
    assert_cycles(row_of("varied")->max_cycles, 3000);
    assert_cycles(row_of("varied")->cycles, 7200);
}

static void descend(int depth) {
    PROFILE_SCOPE("descend", .ops = 1);
    script_spend_cycles(300);
    if (depth > 1)
        descend(depth - 1);
}

TEST(recursion_is_counted_once) {
    descend(100);
    assert_int_equal(row_of("descend")->calls.value, 100);
    assert_int_equal(row_of("descend")->work[WORK_OPS].value, 100);
    assert_cycles(row_of("descend")->cycles, 30000);
    assert_null(row_of("descend")->first_child);
}

TEST(calibration_is_not_charged_to_anyone) {
    PROFILE("long", for (int i = 0; i < 1000; i++) PROFILE("step", script_spend_cycles(3e6)));
    assert_cycles(row_of("long > step")->cycles, 3e9);
    assert_near(percycle_row_self_cycles(row_of("long")), 0, 1e4);
}

TEST(cycles_follow_a_change_of_speed) {
    PROFILE("both", {
        for (int i = 0; i < 1000; i++)
            PROFILE("slow", script_spend_cycles(3e6));
        script_cycles_per_tick = 3;
        for (int i = 0; i < 1000; i++)
            PROFILE("fast", script_spend_cycles(3e6));
    });
    script_cycles_per_tick = 1.5;
    assert_near(row_of("both > slow")->cycles, 3e9, 3e6);
    assert_near(row_of("both > fast")->cycles, 3e9, 3e7);
    assert_near(row_of("both > fast")->ns_per_call, 5e5, 50);
    assert_near(percycle_row_self_cycles(row_of("both")), 0, 3e6);
    PROFILE("settle", script_spend_cycles(1e9));
}

TEST(an_open_region_begins_anew_at_a_reset) {
    PROFILE("main", {
        PROFILE("warm-up", script_spend_cycles(9e5));
        percycle_reset();
        PROFILE("real", script_spend_cycles(6e4));
    });
    assert_near(row_of("main")->cycles, 6e4, 100);
    assert_int_equal(row_of("main")->calls.value, 1);
    assert_null(percycle_row_find(&snapshot->rows, "main > warm-up"));
}

TEST(a_snapshot_counts_an_open_region_up_to_now) {
    PROFILE_SCOPE("open");
    script_spend_cycles(6e4);
    assert_near(row_of("open")->cycles, 6e4, 100);
    assert_holds(row_of("open")->notes.items[0].text, "still open");
}

static void *work_on_thread(void *cycles) {
    PROFILE("shared", script_spend_cycles(*(double *)cycles));
    return NULL;
}

TEST(threads_add_up) {
    for (int i = 1; i <= 3; i++) {
        pthread_t thread;
        double cycles = 3000.0 * i;
        assert_int_equal(pthread_create(&thread, NULL, work_on_thread, &cycles), 0);
        pthread_join(thread, NULL);
    }
    assert_cycles(row_of("shared")->cycles, 18000);
    assert_cycles(row_of("shared")->min_cycles, 3000);
    assert_cycles(row_of("shared")->max_cycles, 9000);
    assert_int_equal(snapshot->threads.count, 3);
}

int main(void) {
    percycle_host_regions();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(cycles_are_not_ticks, start_afresh),
        cmocka_unit_test_teardown(the_wrapper_is_taken_out_of_a_region_and_its_parents, start_afresh),
        cmocka_unit_test_teardown(minimum_and_maximum_follow_every_call, start_afresh),
        cmocka_unit_test_teardown(recursion_is_counted_once, start_afresh),
        cmocka_unit_test_teardown(calibration_is_not_charged_to_anyone, start_afresh),
        cmocka_unit_test_teardown(cycles_follow_a_change_of_speed, start_afresh),
        cmocka_unit_test_teardown(an_open_region_begins_anew_at_a_reset, start_afresh),
        cmocka_unit_test_teardown(a_snapshot_counts_an_open_region_up_to_now, start_afresh),
        cmocka_unit_test_teardown(threads_add_up, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
