/* A counter is trusted only after it has counted a known loop: some open, and then read 0 or nonsense for ever. */
#ifndef PERCYCLE_COUNTERS_SELF_TEST_H
#define PERCYCLE_COUNTERS_SELF_TEST_H

#include "counters/counter.h"

enum self_test {
    SELF_TEST_PASSED,
    SELF_TEST_SILENT,  /* it read 0, which is right for a rare event; believe it once it has counted something */
    SELF_TEST_NO_ROOM, /* it never got onto the PMU */
    SELF_TEST_WRONG,
};

/* Runs the loop on this thread, in about 0.2 ms. Explains any result but PASSED in `why`. */
enum self_test percycle_self_test(struct counter *counter, const struct event *event,
                                  char why[static PERCYCLE_REASON_SIZE]);

/* Returns the verdict on a counter that counted `counted` on a loop of `steps` dependent multiplications. */
enum self_test percycle_judge_count(const struct event *event, uint64_t counted, uint64_t steps);

#endif
