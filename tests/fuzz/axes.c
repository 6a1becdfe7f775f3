/* A benchmark's axes, and after them an --axis flag, multiplied out into cases. */
#include "harness/bench/cases/cases.h"
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* More would only be slow. */
enum { MOST_CASES = 200 };

static double count_cases(const struct axes *axes) {
    double cases = 1;
    for (size_t i = 0; i < axes->count; i++) {
        const struct axis *axis = &axes->items[i];
        REQUIRE(axis->name[0] && axis->values.count > 0, axis->name);
        cases *= (double)axis->values.count;
        /* A result file holds such a value as it is spelt. */
        for (size_t j = 0; axis->is_numeric && j < axis->values.count; j++) {
            const char *value = axis->values.items[j];
            const char *digits = value + (value[0] == '-');
            char *end;
            REQUIRE(isfinite(strtod(value, &end)) && !*end && isdigit((unsigned char)digits[0]) &&
                        (digits[0] != '0' || !isdigit((unsigned char)digits[1])),
                    value);
        }
    }
    return cases;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size), *flag = strchr(text, NEXT_PART);
    if (flag)
        *flag++ = '\0';
    struct run_options options = {0};
    struct problem problem = {""};
    struct axes axes = {0};
    struct cases cases = {0};
    struct benchmark_list benchmarks = {&(struct benchmark){.name = "case", .axes = text}, 1};
    bool ok = percycle_axes_parse(&options.arena, text, &axes, &problem) &&
              (!flag || percycle_take_axis(&options, flag, &problem));
    for (size_t i = 0; ok && i < options.axes.count; i++)
        ok = percycle_axis_expand(&options.arena, &options.axes.items[i], false, &problem);
    if (ok && count_cases(&axes) * count_cases(&options.axes) <= MOST_CASES) {
        ok = percycle_cases_expand(&options, &benchmarks, &cases, &problem) &&
             percycle_cases_check_choice(&options, &benchmarks, cases.count, &problem);
        REQUIRE(!ok || flag || (double)cases.count == count_cases(&axes), "a case was lost");
    }
    REQUIRE(ok || problem.text[0], "a refusal has no cause");
    percycle_options_free(&options);
    free(text);
    return 0;
}
