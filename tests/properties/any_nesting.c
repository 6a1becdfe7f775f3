/* Child rows never exceed their parent, in any program and any benchmark. They run on the scripted clock. */
#include "tests/scripted/counters/ticks.h"

#include "harness/bench/driver/schedule.h"
#include "harness/runtime/report.h"
#include "harness/runtime/setup.h"
#include "results/model/derived.h"
#include "tests/properties/seeds.h"

enum { DEEPEST = 5 };

uint64_t current_seed;
static size_t parents_checked;

static void assert_children_fit(const struct tree *tree) {
    FOR_EACH_ROW (row, tree) {
        double cycles = 0, ns = 0, slack = 1 + 1e-9;
        FOR_EACH_CHILD (child, row) {
            cycles += child->calls.value ? percycle_row_total_cycles(child) : 0;
            ns += child->calls.value ? child->ns_per_call * (double)child->calls.value : 0;
        }
        if (!row->first_child || !row->calls.value)
            continue;
        double own_cycles = percycle_row_total_cycles(row), own_ns = row->ns_per_call * (double)row->calls.value;
        assert_property(cycles <= own_cycles * slack, "in '%s': %.1f and %.1f", row->id, cycles, own_cycles);
        assert_property(ns <= own_ns * slack, "in '%s': %.1f and %.1f", row->id, ns, own_ns);
        parents_checked++;
    }
}

static void check_snapshot(void) {
    struct result *snapshot = percycle_snapshot_regions();
    assert_children_fit(&snapshot->rows);
    for (size_t i = 0; i < snapshot->threads.count; i++)
        assert_children_fit(snapshot->threads.items[i]);
    percycle_result_free(snapshot);
}

/* Few labels, so that rows are shared, and some recursion is direct and some is not. */
static const char *draw_label(uint64_t *seed) {
    static const char *const labels[] = {"a", "b", "c", "d"};
    return labels[draw_below(seed, sizeof labels / sizeof *labels)];
}

static void do_something_unusual(uint64_t *seed) {
    switch (draw_below(seed, 6)) {
    case 0: script_cycles_per_tick = 1 + 2 * draw(seed); break;
    case 1: percycle_reset(); break;
    case 2: percycle_capture(0); break;
    case 3: percycle_begin(draw_label(seed), (percycle_work){0}); break; /* and never ended */
    case 4: check_snapshot(); break;
    default: percycle_capture(1);
    }
}

static void run_program(uint64_t *seed, int depth) {
    for (unsigned left = depth < DEEPEST ? 1 + draw_below(seed, 3) : 0; left > 0; left--) {
        if (one_in(seed, 20))
            do_something_unusual(seed);
        if (one_in(seed, 3))
            script_spend_cycles(exp(20 * draw(seed)));
        else
            PROFILE(draw_label(seed), run_program(seed, depth + 1));
    }
}

TEST(in_a_profiled_program) {
    parents_checked = 0;
    FOR_EACH_SEED(500) {
        uint64_t seed = current_seed;
        percycle_capture(1);
        percycle_reset();
        PROFILE("main", for (int i = 0; i < 5; i++) run_program(&seed, 1));
        check_snapshot();
    }
    script_cycles_per_tick = 1.5;
    assert_true(parents_checked > seed_count(500));
}

/* `shape` fixes the kernel. Some of its regions are entered only in a few calls, which `luck` decides. */
static void run_kernel(uint64_t shape, uint64_t *luck, int depth) {
    for (unsigned left = depth < DEEPEST - 1 ? 1 + draw_below(&shape, 2) : 0; left > 0; left--) {
        const char *label = draw_label(&shape);
        unsigned rarity = one_in(&shape, 3) ? 1 + draw_below(&shape, 300) : 1;
        double cycles = one_in(&shape, 3) ? 0 : exp(3 + 6 * draw(&shape)) * rarity, noise = draw(&shape);
        if (one_in(luck, rarity))
            PROFILE(label, {
                script_spend_cycles(cycles * (1 + noise * draw(luck)));
                run_kernel(shape + left, luck, depth + 1);
            });
    }
}

BENCH(drawn) {
    static uint64_t luck;
    PROFILE_LOOP({
        script_spend_cycles(100); /* a kernel that took no time would be repeated for ever */
        run_kernel(current_seed << 32, &luck, 1);
    });
}

TEST(in_a_benchmark) {
    struct run_options options = {.cpu = -1, .device = -1, .rounds = 2, .budget_ns = 10e6, .in_process = true};
    struct run_env env;
    struct problem problem;
    assert_property(percycle_run_env_open(&env, &options, &problem), "%s", problem.text);
    parents_checked = 0;
    FOR_EACH_SEED(60) {
        struct result *result = percycle_result_new();
        struct bench_case spec = {"drawn", .benchmark = percycle_own_benchmarks()->items};
        percycle_schedule_measure_cases(&env, &(struct program){0}, &(struct cases){&spec, 1}, result);
        assert_property(!result->rows.root.first_child->error, "%s", result->rows.root.first_child->error);
        assert_children_fit(&result->rows);
        percycle_result_free(result);
    }
    percycle_run_env_close(&env);
    assert_true(parents_checked > seed_count(60));
}

int main(void) {
    percycle_host_regions();
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_a_profiled_program), cmocka_unit_test(in_a_benchmark)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
