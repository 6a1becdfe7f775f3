/* The result model: IDs, merging, and the way through a file. */
#include "results/analysis/merge_files.h"
#include "results/formats/formats.h"
#include "results/formats/input/input.h"
#include "results/model/derived.h"
#include "tests/unit/unit.h"

static struct result *parse(const char *text) {
    struct problem problem;
    struct result *result = percycle_result_parse(text, strlen(text), &problem);
    if (!result)
        fail_msg("%s", problem.text);
    return result;
}

static char *to_json(const struct result *result) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_true(percycle_write_json(stream, result));
    fclose(stream);
    return text;
}

TEST(no_label_can_pass_for_a_path) {
    static const char *const lookalikes[] = {"a > b", "a \\> b", "a >", "> b", ">", "a>b"};
    struct result *result = percycle_result_new();
    struct row *a = percycle_row_at(result, &result->rows, NULL, "a");
    assert_string_equal(percycle_row_at(result, &result->rows, a, "b")->id, "a > b");
    for (size_t i = 0; i < sizeof lookalikes / sizeof *lookalikes; i++) {
        percycle_row_at(result, &result->rows, percycle_row_at(result, &result->rows, NULL, lookalikes[i]), "b");
        percycle_row_at(result, &result->rows, a, lookalikes[i]);
    }
    char *text = to_json(result);
    struct result *again = parse(text);
    size_t rows = 0;
    FOR_EACH_ROW (row, &result->rows) {
        assert_string_equal(percycle_row_find(&again->rows, row->id)->name, row->name);
        rows++;
    }
    assert_int_equal(rows, 2 + 3 * 6);
    free(text);
    percycle_result_free(again);
    percycle_result_free(result);
}

TEST(large_totals_stay_exact_and_what_is_absent_stays_absent) {
    struct result *result = parse("{\"percycle\": 1, \"rows\": [{\"id\": \"r\", \"calls\": 18446744073709551615,"
                                  "\"ops\": 9007199254740993, \"ns_per_call\": 0.1, \"bytes_read\": null}]}");
    char *text = to_json(result);
    assert_holds(text, "\"calls\": 18446744073709551615, \"ops\": 9007199254740993, \"ns_per_call\": 0.1,");
    assert_false(strstr(text, "_cycle") || strstr(text, "cycles"));
    assert_null(strstr(text, "bytes"));
    free(text);
    percycle_result_free(result);
}

static struct result *merge(const char *first, const char *second) {
    struct result *merged = percycle_result_new();
    const char *const rows[] = {first, second};
    for (int i = 0; i < 2; i++) {
        struct result *part =
            parse(percycle_arena_text(&merged->arena, "{\"percycle\": 1, \"rows\": [{\"id\": \"r\", %s}]}", rows[i]));
        percycle_merge_file(merged, part, "");
        percycle_result_free(part);
    }
    percycle_merge_finish(merged);
    return merged;
}

TEST(regions_merge_by_their_totals_in_either_order) {
    const char *a = "\"kind\": \"region\", \"clock\": \"pmu\", \"calls\": 1, \"ops\": 10, \"cycles\": 100, "
                    "\"cycles_per_call\": 100,"
                    "\"min_cycles\": 100, \"max_cycles\": 100, \"events\": {\"e\": 8}";
    const char *b =
        "\"kind\": \"region\", \"clock\": \"pmu\", \"calls\": 3, \"ops\": 30, \"cycles\": 60, \"cycles_per_call\": 20,"
        "\"min_cycles\": 5, \"max_cycles\": 40, \"events\": {\"e\": 4}";
    for (int order = 0; order < 2; order++) {
        struct result *merged = order ? merge(a, b) : merge(b, a);
        const struct row *row = merged->rows.root.first_child;
        assert_int_equal(row->calls.value, 4);
        assert_near(row->cycles_per_call, 40, 1e-12);
        assert_near(percycle_row_rate(row, WORK_OPS), 0.25, 1e-12);
        assert_near(row->min_cycles + row->max_cycles, 105, 0);
        assert_near(row->events.items[0].value, 5, 1e-12);
        assert_int_equal(row->notes.count, 0);
        percycle_result_free(merged);
    }
}

TEST(benchmarks_merge_by_their_samples) {
    struct result *merged = merge(
        "\"clock\": \"pmu\", \"calls\": 1, \"cycles_per_call\": 2, \"samples\": {\"cycles\": [1, 3], \"ns\": [1, 3]}",
        "\"clock\": \"estimated\", \"calls\": 99, \"cycles_per_call\": 50, \"samples\": {\"cycles\": [50], \"ns\": "
        "[50]}");
    const struct row *row = merged->rows.root.first_child;
    assert_near(row->cycles_per_call, 3, 0);
    assert_int_equal(row->clock, ROW_CLOCK_ESTIMATED);
    assert_holds(row->notes.items[0].text, "different clocks");
    percycle_result_free(merged);
}

TEST(a_total_that_overflows_is_absent) {
    struct result *merged = merge("\"calls\": 1, \"ops\": 18446744073709551615", "\"calls\": 1, \"ops\": 1");
    assert_false(merged->rows.root.first_child->work[WORK_OPS].known);
    assert_holds(merged->rows.root.first_child->notes.items[0].text, "overflowed");
    percycle_result_free(merged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_label_can_pass_for_a_path),
        cmocka_unit_test(large_totals_stay_exact_and_what_is_absent_stays_absent),
        cmocka_unit_test(regions_merge_by_their_totals_in_either_order),
        cmocka_unit_test(benchmarks_merge_by_their_samples),
        cmocka_unit_test(a_total_that_overflows_is_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
