/* Every variant that this CPU can run, over lengths and alignments, and planted faults that the checks must catch. */
#include "kernels/copy/copy.h"
#include "kernels/dot/dot.h"
#include "kernels/pattern.h"
#include "kernels/saxpy/saxpy.h"
#include "tests/unit/unit.h"

enum { LONGEST = 3 * PATTERN_PERIOD + 5, GUARD = 64, CELLS = LONGEST + 3 * GUARD };

static _Alignas(64) float first[CELLS], second[CELLS];

static bool is_right(int kernel, enum isa isa, size_t n, float *x, float *y) {
    return kernel == 0   ? saxpy_is_right(saxpy_variants[isa], n, x, y)
           : kernel == 1 ? dot_is_right(dot_variants[isa], n, x, y)
                         : copy_is_right(copy_variants[isa], n, x, y);
}

/* A read of a guard makes the answer NaN, and a write leaves a number there. */
static void check_with_guards(int kernel, enum isa isa, size_t n, size_t offset) {
    float *x = first + GUARD + offset, *y = second + GUARD + offset * 3 % 8;
    for (size_t i = 0; i < n + (size_t)3 * GUARD; i++)
        first[i] = second[i] = NAN;
    if (!is_right(kernel, isa, n, x, y))
        fail_msg("kernel %d, %s, is wrong at n = %zu, offset %zu", kernel, isa_name(isa), n, offset);
    for (int i = 0; i < GUARD; i++)
        assert_true(isnan(x[-1 - i]) && isnan(y[-1 - i]) && isnan(x[n + i]) && isnan(y[n + i]));
}

TEST(variants_match_their_reference) {
    for (enum isa isa = 0; isa < ISAS; isa++) {
        print_message("%s: %s\n", isa_name(isa), isa_obstacle(isa) ? isa_obstacle(isa) : "checked");
        for (int kernel = 0; kernel < 3 && !isa_obstacle(isa); kernel++) {
            for (size_t n = 0; n <= 140; n++)
                for (size_t offset = 0; offset < 8; offset++)
                    check_with_guards(kernel, isa, n, offset);
            check_with_guards(kernel, isa, LONGEST, 1);
        }
    }
}

TEST(references_compute_what_they_say) {
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    assert_near(dot_reference(3, x, y), 140, 0);
    saxpy_reference(3, 2, x, y);
    assert_memory_equal(y, ((float[]){12, 24, 36}), sizeof y);
    copy_reference(2, x, y);
    assert_memory_equal(y, ((float[]){1, 2, 36}), sizeof y);
}

static float dot_of_half(size_t n, const float *x, const float *y) {
    return dot_reference(n / 2, x, y);
}

static float dot_without_last(size_t n, const float *x, const float *y) {
    return dot_reference(n - 1, x, y);
}

static void saxpy_without_last(size_t n, float a, const float *restrict x, float *restrict y) {
    saxpy_reference(n - 1, a, x, y);
}

static void copy_without_last(size_t n, const float *restrict from, float *restrict to) {
    copy_reference(n - 1, from, to);
}

TEST(the_checks_catch_planted_faults) {
    static const size_t lengths[] = {1024, LONGEST};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        assert_false(dot_is_right(dot_of_half, lengths[i], first, second));
        assert_false(dot_is_right(dot_without_last, lengths[i], first, second));
        assert_false(saxpy_is_right(saxpy_without_last, lengths[i], first, second));
        assert_false(copy_is_right(copy_without_last, lengths[i], first, second));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_match_their_reference),
        cmocka_unit_test(references_compute_what_they_say),
        cmocka_unit_test(the_checks_catch_planted_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
