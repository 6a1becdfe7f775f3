/* Compares two results field by field, and not through any writer. */
#ifndef TESTS_PROPERTIES_SAME_RESULT_H
#define TESTS_PROPERTIES_SAME_RESULT_H

#include "results/model/result.h"

enum likeness {
    IDENTICAL,
    EQUIVALENT, /* but for rounding, the order of lists, and the files' names before those of threads */
};

/* Fails the test unless the results are alike in that way. */
void assert_same_result(const struct result *a, const struct result *b, enum likeness wanted);

/* Returns whether both are NaN, or they agree but for rounding. */
bool is_close(double a, double b);

#endif
