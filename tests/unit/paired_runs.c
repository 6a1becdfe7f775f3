/* The policy of `percycle ab`, on simulated pairs. Every run follows from its seed, so each count here is repeatable.
 */
#include "results/compare/paired_runs.h"

#include "results/model/derived.h"
#include "tests/unit/unit.h"

enum { MOST_CASES = 50, TURNS = 16 };

#define START_NS 8e6

/* The noise is a standard deviation of the logarithm. */
struct machine {
    uint64_t seed;
    double ratio; /* of the slower build's cost to the other's */
    double process_noise, turn_noise;
    double first_penalty; /* on the process that starts first */
    double spike_chance;  /* that a turn takes three times as long */
    bool is_swapped;      /* the slower build is the old side */
    double rare_share;    /* that the slower build adds, in one call */
    double rare_gap_ns;   /* of its typical calls, between two such calls */
    double kernel_share;  /* that the slower build adds to its time, and not to its cycles */
    size_t pairs, last_pair, failing_pair;
    size_t first_counts[SIDES];
};

static const struct machine usual = {.ratio = 1, 0.005, 0.02, .first_penalty = 0.01, .spike_chance = 0.02};

static double draw_normal(uint64_t *seed) {
    return sqrt(-2 * log(1 - draw(seed))) * cos(2 * M_PI * draw(seed));
}

/* Each fresh process counts its calls from nothing, so a short one never meets the rare call. */
static double rare_factor(const struct machine *machine, double side_ns) {
    return machine->rare_share == 0
               ? 1
               : 1 + machine->rare_share * floor(side_ns / machine->rare_gap_ns) * machine->rare_gap_ns / side_ns;
}

static struct pair_outcome simulate_pair(void *state, const struct pair_request *request) {
    struct machine *machine = state;
    machine->first_counts[request->first]++;
    if (++machine->pairs == machine->last_pair)
        return (struct pair_outcome){.status = PAIR_INTERRUPTED};
    if (machine->pairs == machine->failing_pair)
        return (struct pair_outcome){.status = PAIR_CASE_ENDED};
    double side_ns = fmax(request->turns_ns / SIDES, PERCYCLE_HORIZON_MARGIN * request->horizon_ns);
    struct pair_outcome outcome = {PAIR_MEASURED, .wall_ns = START_NS + SIDES * side_ns,
                                   .own_total_ns = START_NS * (double)(request->number + 1)};
    for (int build = 0; build < SIDES; build++) {
        enum side side = build ^ machine->is_swapped;
        double cost = 1000 * (build ? machine->ratio : 1) * exp(machine->process_noise * draw_normal(&machine->seed));
        double ns_per_cycle = (1 + build * machine->kernel_share) / 3;
        cost *= side == request->first ? 1 + machine->first_penalty : 1;
        for (int turn = 0; turn < TURNS; turn++) {
            double cycles = cost * exp(machine->turn_noise * draw_normal(&machine->seed));
            cycles *= draw(&machine->seed) < machine->spike_chance ? 3 : 1;
            ARENA_APPEND(request->arena, outcome.cycles[side].turns, cycles);
            ARENA_APPEND(request->arena, outcome.ns[side].turns, cycles * ns_per_cycle);
        }
        /* A mean holds the spikes of hundreds of batches, and so is noisier than a typical figure. */
        outcome.cycles[side].mean =
            cost * (build ? rare_factor(machine, side_ns) : 1) * exp(machine->turn_noise * draw_normal(&machine->seed));
        outcome.ns[side].mean = outcome.cycles[side].mean * ns_per_cycle;
    }
    return outcome;
}

struct table {
    struct change changes[MOST_CASES];
    size_t verdicts[VERDICTS];
    double spent_ns, longest_ns;
};

static struct table run_with_budget(struct machine *machine, size_t count, double budget_ns, double timeout_ns) {
    struct paired_case cases[MOST_CASES] = {0};
    struct comparison comparison = {percycle_result_new(), .threshold = 0.02, .tolerance = 0.1};
    struct paired_run run = {&comparison,     cases, count, budget_ns, timeout_ns, .run_pair = simulate_pair,
                             .state = machine};
    struct table table = {0};
    percycle_paired_run_measure(&run);
    for (size_t i = 0; i < count; i++) {
        table.changes[i] = (struct change){.verdict = VERDICT_INCONCLUSIVE, .metric = METRIC_CYCLES};
        percycle_paired_run_judge(&run, &cases[i], &table.changes[i]);
        table.verdicts[table.changes[i].verdict]++;
        table.spent_ns += cases[i].spent_ns;
        table.longest_ns = fmax(table.longest_ns, cases[i].spent_ns);
    }
    percycle_result_free(comparison.store);
    return table;
}

static struct table run_table(struct machine *machine, size_t count, double timeout_ns) {
    return run_with_budget(machine, count, PERCYCLE_AB_BUDGET_NS, timeout_ns);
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

/* The noise is so large that a wrong ratio often lies beyond the threshold, and only its interval holds it back. */
TEST(many_looks_at_noisy_pairs_keep_the_alarm_rate) {
    struct machine machine = usual;
    double ratio;
    machine.process_noise = 0.15;
    struct table sum = run_thousand(machine, &ratio);
    assert_in_range(sum.verdicts[VERDICT_SLOWER] + sum.verdicts[VERDICT_FASTER], 0, 1);
}

TEST(an_undecided_case_gets_more_time_within_the_cap) {
    struct machine machine = usual;
    machine.process_noise = 0.5;
    struct table table = run_table(&machine, 10, 0);
    assert_int_equal(table.verdicts[VERDICT_INCONCLUSIVE], 10);
    assert_true(table.spent_ns > 10 * 5 * PERCYCLE_AB_BUDGET_NS);
    assert_true(table.longest_ns <= 10 * PERCYCLE_AB_BUDGET_NS);
}

TEST(a_rare_cost_within_the_horizon_is_caught_and_measured) {
    for (int gap_ms = 5; gap_ms <= 50; gap_ms += 15) {
        struct machine machine = usual;
        double ratio;
        machine.rare_share = 0.2;
        machine.rare_gap_ns = gap_ms * 1e6;
        assert_in_range(run_thousand(machine, &ratio).verdicts[VERDICT_SLOWER], 990, 1000);
        assert_near(ratio, 1.2, 0.05);
    }
}

TEST(a_longer_budget_lengthens_the_horizon) {
    struct machine machine = usual;
    machine.rare_share = 1;
    machine.rare_gap_ns = 400e6;
    assert_int_equal(run_table(&machine, 5, 0).verdicts[VERDICT_SAME], 5);
    assert_int_equal(run_with_budget(&machine, 5, 8 * PERCYCLE_AB_BUDGET_NS, 0).verdicts[VERDICT_SLOWER], 5);
}

TEST(time_that_the_cycles_leave_out_decides) {
    struct machine machine = usual;
    machine.kernel_share = 0.3;
    struct table table = run_table(&machine, 1, 0);
    assert_int_equal(table.changes[0].verdict, VERDICT_SLOWER);
    assert_int_equal(table.changes[0].metric, METRIC_NS);
    assert_near(table.changes[0].ratio, 1.3, 0.02);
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
    machine.last_pair = 11;
    assert_int_equal(run_table(&machine, 3, 0).verdicts[VERDICT_INCONCLUSIVE], 3);
    assert_int_equal(machine.pairs, 11);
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
    assert_int_equal(run_table(&machine, 1, 5 * START_NS).verdicts[VERDICT_SLOWER], 1);
    assert_int_equal(machine.pairs, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_build_raises_no_alarm_and_neither_side_is_favoured),
        cmocka_unit_test(three_percent_is_caught_within_the_budget),
        cmocka_unit_test(many_looks_at_noisy_pairs_keep_the_alarm_rate),
        cmocka_unit_test(an_undecided_case_gets_more_time_within_the_cap),
        cmocka_unit_test(a_rare_cost_within_the_horizon_is_caught_and_measured),
        cmocka_unit_test(a_longer_budget_lengthens_the_horizon),
        cmocka_unit_test(time_that_the_cycles_leave_out_decides),
        cmocka_unit_test(swapping_the_sides_inverts_the_result),
        cmocka_unit_test(each_side_starts_first_equally_often),
        cmocka_unit_test(an_interrupt_ends_the_run_and_leaves_no_verdict),
        cmocka_unit_test(a_case_that_has_failed_gets_no_more_pairs),
        cmocka_unit_test(a_case_stops_short_of_its_timeout_and_can_still_fail_the_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
