#include "harness/bench/cases/axes.h"

#include "tests/unit/unit.h"

static char shown[1024];

/* The axes spelt out, or the problem. */
static const char *parse(const char *text) {
    struct arena arena = {0};
    struct axes axes = {0};
    struct problem problem;
    bool ok = percycle_axes_parse(&arena, text, &axes, &problem);
    const char *spelt = ok ? "" : problem.text;
    for (size_t i = 0; ok && i < axes.count; i++) {
        spelt = percycle_arena_text(&arena, "%s%s%s", spelt, axes.items[i].name, axes.items[i].is_numeric ? "#" : ":");
        for (size_t j = 0; j < axes.items[i].values.count; j++)
            spelt = percycle_arena_text(&arena, "%s%s;", spelt, axes.items[i].values.items[j]);
    }
    snprintf(shown, sizeof shown, "%s", spelt);
    percycle_arena_free(&arena);
    return shown;
}

TEST(numbers_take_units) {
    assert_string_equal(parse("n=0,7,2k,3M,1G,1Ki,2Mi,4Gi"), "n#0;7;2000;3000000;1000000000;1024;2097152;4294967296;");
    assert_string_equal(parse("n=18446744073709551615"), "n#18446744073709551615;");
}

TEST(numbers_may_be_negative_or_fractions) {
    assert_string_equal(parse("n=-1,+2,-4Ki,1.5k,1e6,2.5E3"), "n#-1;2;-4096;1500;1000000;2500;");
    assert_string_equal(parse("x=0.5,-.25,1.0,1.10,1e-310,1e30"), "x#0.5;-0.25;1.0;1.10;1e-310;1e30;");
}

TEST(ranges_double_and_include_their_end) {
    assert_string_equal(parse("n=64..512"), "n#64;128;256;512;");
    assert_string_equal(parse("n=1,3..20"), "n#1;3;6;12;20;");
    assert_string_equal(parse("n=0..5 m=7..7 k=0..0"), "n#0;1;2;4;5;m#7;k#0;");
    assert_string_equal(parse("n=0.25..2 m=1..5k*10"), "n#0.25;0.5;1;2;m#1;10;100;1000;5000;");
    assert_string_equal(parse("n=9223372036854775808..18446744073709551615"),
                        "n#9223372036854775808;18446744073709551615;");
    assert_string_equal(parse("n=2..18446744073709551615*18446744073709551615"), "n#2;18446744073709551615;");
}

TEST(ranges_take_a_step) {
    assert_string_equal(parse("a=0..10+4 b=0..8:4 c=0..2Ki..1Ki"), "a#0;4;8;b#0;4;8;c#0;1024;2048;");
    assert_string_equal(parse("x=-0.2..0.3+0.1"), "x#-0.2;-0.1;0;0.1;0.2;0.3;");
    assert_string_equal(parse("x=1e-3..3e-3+1e-3 n=-4..-2+1"), "x#0.001;0.002;0.003;n#-4;-3;-2;");
    assert_string_equal(parse("n=1..3+1,2..12,12"), "n#1;2;3;4;8;12;");
}

#define MACHINE "package:1 l3:1(size=8388608) l2:2(size=1048576) l1d:1(size=49152) core:1 pu:1"

TEST(sizes_follow_the_caches) {
    assert_string_equal(parse("n=@L1,@L2/2/4,@L3*3/8,@memory/8"), "n#49152;131072;3145728;16777216;");
    assert_string_equal(parse("n=1Mi,1Ki,@L1/48,@L2,@L4/2"), "n#1024;1048576;");
    assert_string_equal(parse("level=L1,@home"), "level:L1;@home;");
    assert_holds(parse("n=@L4"), "caches that hwloc does not report");
    static const char *const bad[] = {
        "n=@L1/0", "n=@L1/", "n=@L1+1", "n=@L12", "n=@L1/1Ki", "n=@L1/50000", "n=@memory*99999999999999"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_holds(parse(bad[i]), "has the bad size");
}

TEST(words_and_spaces) {
    assert_string_equal(parse(" order = sorted, random  n=1 "), "order:sorted;random;n#1;");
    assert_string_equal(parse("tile=3x3,8bit alpha=0.5,1"), "tile:3x3;8bit;alpha#0.5;1;");
    assert_string_equal(parse("size=720p,4k,8K block=auto,1..4,1Ki"), "size:720p;4k;8K;block:auto;1;2;4;1Ki;");
    assert_string_equal(parse("size='4k','8K','a..b' path=../a,b/../c"), "size:4k;8K;a..b;path:../a;b/../c;");
    assert_string_equal(parse("n=1,500 mask=001,010"), "n#1;500;mask#1;10;");
    assert_string_equal(parse(""), "");
}

TEST(mistakes_are_named) {
    static const char *const cases[][2] = {
        {"n", "no axis"},
        {"=1", "no axis"},
        {"n=", "empty"},
        {"n=1,,2", "empty"},
        {"n=1,", "empty"},
        {"n=4K", "bad number '4K'"},
        {"n=1MB", "bad number"},
        {"n=1e999", "bad number"},
        {"n=1.0001k", "bad number"},
        {"n=10,000", "'10,000'"},
        {"n=512,1,024", "'1,024'"},
        {"n=1..10,000", "a comma separates"},
        {"n=8..2", "bad range"},
        {"n=-8..8", "needs a step"},
        {"n=0..0.5", "needs a step"},
        {"n=0..8+0", "above 0"},
        {"n=0..8+", "bad range"},
        {"n=1..8*1", "factor"},
        {"n=1..4K", "bad range"},
        {"n=0..1M+1", "more than 1000000 cases"},
        {"n=0..18446744073709551615+1e-18", "more than 1000000 cases"},
        {"n=a..b", "bad range"},
        {"n=1Ki,1024", "twice"},
        {"n=1 n=2", "twice"},
        {"n=1,m=2", "space"},
        {"n=99999999999999999999", "bad number"},
        {"n=17179869184Gi", "bad number"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_holds(parse(cases[i][0]), cases[i][1]);
}

int main(void) {
    setenv("HWLOC_SYNTHETIC", MACHINE, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_units),
        cmocka_unit_test(numbers_may_be_negative_or_fractions),
        cmocka_unit_test(ranges_double_and_include_their_end),
        cmocka_unit_test(ranges_take_a_step),
        cmocka_unit_test(sizes_follow_the_caches),
        cmocka_unit_test(words_and_spaces),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
