/* The ceilings of all cores against those of one. */
#include "results/model/peaks.h"
#include "base/json.h"
#include "tests/unit/unit.h"

#define SIDE(ops, rates) "{'ops_per_cycle': {'float': " #ops "}, 'levels': [{'name': 'memory', " rates "}]}"
#define PEAKS(all) "{'one': " SIDE(32, "'read': 8, 'write': 6, 'bytes_per_cycle': 10") ", 'all': " all "}"

static void check_raised(const char *measured, const char *expected, size_t notes) {
    struct result *result = percycle_result_new();
    struct json_object *given = json_tokener_parse(measured), *wanted = json_tokener_parse(expected);
    struct peaks peaks, raised;
    assert_true(percycle_codec_decode(&percycle_peaks_codec, &result->arena, given, &peaks));
    assert_true(percycle_codec_decode(&percycle_peaks_codec, &result->arena, wanted, &raised));
    result->context.peaks = &peaks;
    percycle_peaks_raise_team(result);
    assert_true(percycle_codec_equal(&percycle_peaks_codec, &peaks, &raised));
    json_object_put(given);
    assert_int_equal(result->notes.count, notes);
    json_object_put(wanted);
    percycle_result_free(result);
}

TEST(a_team_that_measured_less_than_one_core_gets_its_ceiling_and_a_note) {
    check_raised(PEAKS(SIDE(30, "'read': 7, 'write': 9, 'bytes_per_cycle': 9")),
                 PEAKS(SIDE(32, "'read': 8, 'write': 9, 'bytes_per_cycle': 10")), 2);
}

TEST(a_higher_or_absent_ceiling_stays_as_it_is) {
    check_raised(PEAKS(SIDE(64, "'read': 8")), PEAKS(SIDE(64, "'read': 8")), 0);
    check_raised(PEAKS("{}"), PEAKS("{}"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_that_measured_less_than_one_core_gets_its_ceiling_and_a_note),
        cmocka_unit_test(a_higher_or_absent_ceiling_stays_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
