/* Numbers as text, both ways. */
#include "base/text.h"
#include "tests/unit/unit.h"

TEST(counts_are_read_exactly) {
    static const struct {
        const char *text;
        uint64_t count;
    } cases[] = {
        {"0", 0},
        {"007", 7},
        {"200k", 200000},
        {"200K", 200000},
        {"3m", 3000000},
        {"2G", 2000000000},
        {"4Ki", 4096},
        {"4kI", 4096},
        {"1Mi", 1 << 20},
        {"8Gi", 8ULL << 30},
        {"1.5M", 1500000},
        {"1.1k", 1100},
        {".5Ki", 512},
        {"5.", 5},
        {"5.000", 5},
        {"1e6", 1000000},
        {"25E-1k", 2500},
        {"9007199254740993", 9007199254740993},
        {"18446744073709551615", UINT64_MAX},
        {"18446744073.709551615G", UINT64_MAX},
        {"17179869183Gi", UINT64_MAX - (1 << 30) + 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint64_t count = 1;
        if (!percycle_text_parse_count(cases[i].text, &count) || count != cases[i].count)
            fail_msg("'%s' was misread", cases[i].text);
    }
}

TEST(what_is_no_whole_count_is_refused) {
    static const char *const texts[] = {
        "",
        ".",
        "k",
        "-1",
        "+1",
        " 1",
        "1 ",
        "1 k",
        "1.5",
        "0.0001k",
        "0.1Ki",
        "1.2.3",
        "1,000",
        "1kB",
        "1KiB",
        "1i",
        "1T",
        "1e",
        "1e-1",
        "1e20",
        "1e999",
        "0x10",
        "inf",
        "3x3",
        "18446744073709551616",
        "17179869184Gi",
        "340282366920938463463374607431768211457",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        uint64_t count = 42;
        if (percycle_text_parse_count(texts[i], &count) || count != 42)
            fail_msg("'%s' was taken for a count", texts[i]);
    }
}

TEST(short_numbers_keep_about_four_digits) {
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0.00"},           {0.0004, "0.0004"},  {0.5, "0.500"},   {7.784, "7.78"},
                 {263.44, "263.4"},     {999.96, "1000"},    {51200, "51200"}, {999999.6, "1.00 M"},
                 {20.654e6, "20.65 M"}, {999.99e6, "1.00 G"}};
    char text[PERCYCLE_NUMBER_SIZE];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(percycle_short_number(text, cases[i].value), cases[i].text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_read_exactly),
        cmocka_unit_test(what_is_no_whole_count_is_refused),
        cmocka_unit_test(short_numbers_keep_about_four_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
