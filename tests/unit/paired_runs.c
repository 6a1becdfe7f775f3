/* The policy of `percycle ab`, on simulated pairs. Every run follows from its seed, so each count here is repeatable.
 */
#include "results/compare/paired_runs.h"

#include "tests/unit/unit.h"

enum { MOST_CASES = 50, TURNS = 16 };

#define PAIR_NS 10e6

/* The noise is a standard deviation of the logarithm. */
struct machine {
    uint64_t seed;
    double ratio; /* of the slower build's cost to the other's */
    double process_noise, turn_noise;
    double first_penalty; /* on the process that starts first */
    double spike_chance;  /* that a turn takes three times as long */
    bool is_swapped;      /* the slower build is the old side */
    size_t pairs, last_pair, failing_pair;
    size_t first_counts[SIDES];
};

static const struct machine usual = {.ratio = 1, 0.005, 0.02, .first_penalty = 0.01, .spike_chance = 0.02};

static double draw_normal(uint64_t *seed) {
    return sqrt(-2 * log(1 - draw(seed))) * cos(2 * M_PI * draw(seed));
}

static struct pair_outcome simulate_pair(void *state, const struct pair_request *request) {
    struct machine *machine = state;
    machine->first_counts[request->first]++;
    if (++machine->pairs == machine->last_pair)
        return (struct pair_outcome){.status = PAIR_INTERRUPTED};
    if (machine->pairs == machine->failing_pair)
        return (struct pair_outcome){.status = PAIR_CASE_ENDED};
    struct pair_outcome outcome = {PAIR_MEASURED, TURNS, .wall_ns = PAIR_NS,
                                   .own_total_ns = PAIR_NS / 2 * (double)(request->number + 1)};
    for (int build = 0; build < SIDES; build++) {
        enum side side = build ^ machine->is_swapped;
        double cost = 1000 * (build ? machine->ratio : 1) * exp(machine->process_noise * draw_normal(&machine->seed));
        cost *= side == request->first ? 1 + machine->first_penalty : 1;
        for (int turn = 0; turn < TURNS; turn++) {
            double cycles = cost * exp(machine->turn_noise * draw_normal(&machine->seed));
            cycles *= draw(&machine->seed) < machine->spike_chance ? 3 : 1;
            ARENA_APPEND(request->arena, outcome.cycles[side].turns, cycles);
            ARENA_APPEND(request->arena, outcome.ns[side].turns, cycles / 3);
        }
        outcome.cycles[side].batches = outcome.cycles[side].turns;
        outcome.ns[side].batches = outcome.ns[side].turns;
    }
    return outcome;
}

struct table {
    struct change changes[MOST_CASES];
    size_t verdicts[VERDICTS];
    double spent_ns;
};

static struct table run_table(struct machine *machine, size_t count, double timeout_ns) {
    struct paired_case cases[MOST_CASES] = {0};
    struct comparison comparison = {percycle_result_new(), .threshold = 0.02};
    struct paired_run run = {
        &comparison, cases, count, PERCYCLE_AB_BUDGET_NS, timeout_ns, .run_pair = simulate_pair, .state = machine};
    struct table table = {0};
    percycle_paired_run_measure(&run);
    for (size_t i = 0; i < count; i++) {
        table.changes[i] = (struct change){.verdict = VERDICT_INCONCLUSIVE, .metric = METRIC_CYCLES};
        percycle_paired_run_judge(&run, &cases[i], &table.changes[i]);
        table.verdicts[table.changes[i].verdict]++;
        table.spent_ns += cases[i].spent_ns;
    }
    percycle_result_free(comparison.store);
    return table;
}

/* Adds up the verdicts of a thousand rows, and gives the geometric mean of their ratios. */
static struct table run_thousand(struct machine machine, double *mean_ratio) {
    enum { TABLES = 100, ROWS = 10 };
    struct table sum = {0};
    double logs = 0;
    for (int run = 0; run < TABLES; run++) {
        struct table table = run_table(&machine, ROWS, 0);
        for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
            sum.verdicts[verdict] += table.verdicts[verdict];
        for (size_t i = 0; i < ROWS; i++)
            logs += log(table.changes[i].ratio);
        sum.spent_ns += table.spent_ns;
    }
    *mean_ratio = exp(logs / (TABLES * ROWS));
    return sum;
}

TEST(one_build_raises_no_alarm_and_neither_side_is_favoured) {
    double ratio;
    struct table sum = run_thousand(usual, &ratio);
    assert_int_equal(sum.verdicts[VERDICT_SLOWER] + sum.verdicts[VERDICT_FASTER], 0);
    assert_in_range(sum.verdicts[VERDICT_SAME], 990, 1000);
    assert_near(ratio, 1, 0.0005);
}

TEST(three_percent_is_caught_within_the_budget) {
    struct machine machine = usual;
    double ratio;
    machine.ratio = 1.03;
    struct table sum = run_thousand(machine, &ratio);
    assert_in_range(sum.verdicts[VERDICT_SLOWER], 990, 1000);
    assert_near(ratio, 1.03, 0.0005);
    assert_true(sum.spent_ns <= 1000 * PERCYCLE_AB_BUDGET_NS);
}

TEST(swapping_the_sides_inverts_the_result) {
    struct machine machine = usual;
    machine.ratio = 1.05;
    machine.first_penalty = 0;
    struct machine swapped = machine;
    swapped.is_swapped = true;
    struct table there = run_table(&machine, MOST_CASES, 0), back = run_table(&swapped, MOST_CASES, 0);
    assert_int_equal(there.verdicts[VERDICT_SLOWER], MOST_CASES);
    assert_int_equal(back.verdicts[VERDICT_FASTER], MOST_CASES);
    for (size_t i = 0; i < MOST_CASES; i++) {
        assert_near(there.changes[i].ratio * back.changes[i].ratio, 1, 1e-9);
        assert_near(there.changes[i].interval.low * back.changes[i].interval.high, 1, 1e-9);
    }
}

TEST(each_side_starts_first_equally_often) {
    struct machine machine = usual;
    machine.ratio = 1.03;
    run_table(&machine, 7, 0);
    assert_int_equal(machine.first_counts[SIDE_OLD], machine.first_counts[SIDE_NEW]);
}

TEST(an_interrupt_ends_the_run_and_leaves_no_verdict) {
    struct machine machine = usual;
    machine.ratio = 2;
    machine.last_pair = 13;
    assert_int_equal(run_table(&machine, 3, 0).verdicts[VERDICT_INCONCLUSIVE], 3);
    assert_int_equal(machine.pairs, 13);
}

TEST(a_case_that_has_failed_gets_no_more_pairs) {
    struct machine machine = usual;
    machine.failing_pair = 3;
    run_table(&machine, 1, 0);
    assert_int_equal(machine.pairs, 3);
}

TEST(a_case_stops_short_of_its_timeout_and_can_still_fail_the_gate) {
    struct machine machine = usual;
    machine.ratio = 2;
    assert_int_equal(run_table(&machine, 1, 2.5 * PAIR_NS).verdicts[VERDICT_SLOWER], 1);
    assert_int_equal(machine.pairs, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_build_raises_no_alarm_and_neither_side_is_favoured),
        cmocka_unit_test(three_percent_is_caught_within_the_budget),
        cmocka_unit_test(swapping_the_sides_inverts_the_result),
        cmocka_unit_test(each_side_starts_first_equally_often),
        cmocka_unit_test(an_interrupt_ends_the_run_and_leaves_no_verdict),
        cmocka_unit_test(a_case_that_has_failed_gets_no_more_pairs),
        cmocka_unit_test(a_case_stops_short_of_its_timeout_and_can_still_fail_the_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
