/* cmocka, and what the unit tests share. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

enum { SKIPPED = 77 };

#define assert_near(value, expected, tolerance)                            \
    do {                                                                   \
        double value_ = (value), expected_ = (expected);                   \
        if (!(fabs(value_ - expected_) <= (tolerance)))                    \
            fail_msg("%s is %.10g, not %.10g", #value, value_, expected_); \
    } while (0)

#define assert_holds(text, part)                                           \
    do {                                                                   \
        const char *text_ = (text);                                        \
        if (!text_ || !strstr(text_, (part)))                              \
            fail_msg("'%s' lacks '%s'", text_ ? text_ : "(null)", (part)); \
    } while (0)

/* A test with these two gets a new folder as its state. */
static inline int make_folder(void **state) {
    const char *temporary = getenv("TMPDIR");
    return asprintf((char **)state, "%s/percycle-test-XXXXXX", temporary ? temporary : "/tmp") < 0 || !mkdtemp(*state);
}

static inline int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline int remove_folder(void **state) {
    int error = nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return error;
}

#define folder_test(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

/* Writes a file below `root`, with the folders that lead to it. */
static inline void put_file(const char *root, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", root, name);
    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

/* SplitMix64, as a number from 0 up to 1. */
static inline double draw(uint64_t *seed) {
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

#endif
