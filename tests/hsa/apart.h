/* Work in a process of its own: a failed device keeps the runtime for good, and a refusal ends the process. */
#ifndef TESTS_HSA_APART_H
#define TESTS_HSA_APART_H

#include "tests/hsa/stand_in/figures.h"
#include "tests/unit/unit.h"

#include <sys/wait.h>
#include <unistd.h>

/* A test that runs with these words in STAND_IN. */
#define ON(model, test) \
    { #test " on '" model "'", test, NULL, NULL, model }

static inline int run_apart(const struct CMUnitTest *tests, size_t count) {
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        fflush(NULL);
        if (fork() == 0) {
            setenv("STAND_IN", tests[i].initial_state, 1);
            const struct CMUnitTest alone[] = {tests[i]};
            exit(cmocka_run_group_tests(alone, NULL, NULL));
        }
        int status = -1;
        wait(&status);
        failures += status != 0;
    }
    return failures > 0;
}

/* The stand-in must end `mistake`, and name the rule. */
static inline void assert_refused(void (*mistake)(void), const char *rule) {
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    fflush(NULL);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        alarm(20);
        mistake();
        exit(0);
    }
    close(ends[1]);
    wait(&status);
    char said[1024] = "";
    assert_true(read(ends[0], said, sizeof said - 1) >= 0);
    close(ends[0]);
    assert_holds(said, rule);
    assert_int_equal(status, W_EXITCODE(STAND_IN_REFUSED, 0));
}

#endif
