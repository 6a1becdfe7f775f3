/* How `percycle ab` shares its time among the cases that need confirming. */
#include "results/compare/time_budget.h"

#include "tests/unit/unit.h"

enum { STEADY, NOISY, NOISIER, CASES };

static void grant(struct need needs[static CASES], double error, double pool) {
    static const double deviations[CASES] = {0.0001, 0.01, 0.02};
    for (int i = 0; i < CASES; i++)
        needs[i] = (struct need){.pair_ns = 10, .deviation = deviations[i], .fewest_pairs = 8, .most_ns = 5000};
    percycle_time_budget_share(needs, CASES, error, pool);
}

TEST(with_time_to_spare_each_gets_what_it_needs) {
    struct need needs[CASES];
    grant(needs, 0.001, 1e6);
    assert_near(needs[STEADY].granted_ns, 160, 0.1);
    assert_near(needs[NOISY].granted_ns, 1000, 0.1);
    assert_near(needs[NOISIER].granted_ns, 4000, 0.1);
    grant(needs, 0.0001, 1e6);
    assert_near(needs[NOISIER].granted_ns, 5000, 0.1);
}

TEST(a_short_pool_is_used_up_and_evens_the_errors) {
    struct need needs[CASES];
    grant(needs, 0.001, 2000);
    assert_near(needs[STEADY].granted_ns + needs[NOISY].granted_ns + needs[NOISIER].granted_ns, 2000, 0.1);
    assert_near(needs[NOISIER].granted_ns / needs[NOISY].granted_ns, 4, 0.001);
}

TEST(an_overspent_pool_still_gives_the_fewest_pairs) {
    struct need needs[CASES];
    grant(needs, 0.001, -500);
    for (int i = 0; i < CASES; i++)
        assert_near(needs[i].granted_ns, 80, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_time_to_spare_each_gets_what_it_needs),
        cmocka_unit_test(a_short_pool_is_used_up_and_evens_the_errors),
        cmocka_unit_test(an_overspent_pool_still_gives_the_fewest_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
