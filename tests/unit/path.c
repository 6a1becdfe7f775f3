/* Extensions, suffixes and the fields of a file's name. */
#include "base/path.h"
#include "tests/unit/unit.h"

#include <unistd.h>

static char path[PATH_MAX];
static struct problem problem;

TEST(an_extension_is_in_the_files_own_name) {
    assert_string_equal(percycle_path_extension("a.b/c.d.json"), ".json");
    assert_string_equal(percycle_path_extension("a/.json"), ".json");
    assert_string_equal(percycle_path_extension("a."), ".");
    assert_null(percycle_path_extension("a.b/c"));
    assert_null(percycle_path_extension("../c"));
    assert_null(percycle_path_extension(""));
}

TEST(a_suffix_leaves_the_extension_as_it_was) {
    static const char *const cases[][2] = {
        {"out.json", "out.7.json"},   {"out", "out-7"},         {"v1.2/out", "v1.2/out-7"},
        {"./a.b.csv", "./a.b.7.csv"}, {".out.md", ".out.7.md"}, {".json", ".7.json"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(percycle_path_add_suffix(path, cases[i][0], "7", &problem));
        assert_string_equal(path, cases[i][1]);
    }
}

TEST(an_escaped_percent_sign_begins_no_field) {
    assert_true(percycle_path_has_field("a%%%p", "p"));
    assert_true(percycle_path_has_field("%h-%r", "pr"));
    assert_false(percycle_path_has_field("a%%p", "p"));
    assert_false(percycle_path_has_field("%h%", "pr"));
}

/* A # in `expected` stands for the process ID. */
static void assert_expands(const char *pattern, long rank, bool needs_pid, const char *expected) {
    char whole[PATH_MAX];
    const char *mark = strchr(expected, '#');
    if (mark)
        snprintf(whole, sizeof whole, "%.*s%d%s", (int)(mark - expected), expected, getpid(), mark + 1);
    assert_true(percycle_path_expand(path, pattern, rank, needs_pid, &problem));
    assert_string_equal(path, mark ? whole : expected);
}

TEST(fields_are_replaced) {
    assert_expands("%r-%%-%p.csv", 12, false, "12-%-#.csv");
    assert_expands("%r", -1, false, "0");
}

TEST(a_process_id_is_added_once_and_only_to_files) {
    assert_expands("out.json", -1, true, "out.#.json");
    assert_expands("a.b/out", -1, true, "a.b/out-#");
    assert_expands("out.%p", -1, true, "out.#");
    assert_expands("%%p.json", -1, true, "%p.#.json");
    assert_expands("/dev/null", -1, true, "/dev/null");
}

TEST(bad_patterns_are_refused) {
    assert_false(percycle_path_expand(path, "a%.json", -1, true, &problem));
    assert_holds(problem.text, "a%.json: a % must be followed");
    assert_false(percycle_path_expand(path, "a%", -1, false, &problem));
    char longest[PATH_MAX] = "";
    memset(longest, 'a', PATH_MAX - 2);
    assert_true(percycle_path_expand(path, longest, -1, false, &problem));
    assert_false(percycle_path_expand(path, longest, -1, true, &problem));
    assert_holds(problem.text, "too long");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_extension_is_in_the_files_own_name),
        cmocka_unit_test(a_suffix_leaves_the_extension_as_it_was),
        cmocka_unit_test(an_escaped_percent_sign_begins_no_field),
        cmocka_unit_test(fields_are_replaced),
        cmocka_unit_test(a_process_id_is_added_once_and_only_to_files),
        cmocka_unit_test(bad_patterns_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
