/* Child rows: the regions inside a kernel, recorded in passes of their own so that they cost the case nothing. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PASS_REGIONS_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PASS_REGIONS_H

#include "harness/bench/driver/session.h"

struct child_pass {
    struct result *regions;
    size_t round;
    double calls;           /* of the kernel */
    double cycles_per_call; /* of the kernel, in this pass */
    double ns_per_call;
};

struct child_passes {
    struct child_pass *items;
    size_t count;
    double cost_ratio; /* the wall time of a call with its regions on, over one without; 0 until it is gauged */
};

/* Each is false if the session has ended. The second makes `steps` calls on each thread, for the given round. */
bool percycle_regions_pass_gauge(struct session *session, struct child_passes *passes);
bool percycle_regions_pass_run(struct session *session, struct child_passes *passes, uint64_t steps, size_t round);

/* Adds the child rows below the case's finished row, from the passes of the rounds that it kept. */
void percycle_regions_pass_add_rows(const struct case_run *run, struct child_passes *passes, const bool *is_round_kept,
                                    size_t round_count);

void percycle_regions_pass_free(struct child_passes *passes);

#endif
