/* All the threads' tables: their birth and death, fork, reset and capture. */
#ifndef PERCYCLE_HARNESS_PROFILE_REGISTRY_H
#define PERCYCLE_HARNESS_PROFILE_REGISTRY_H

#include "harness/profile/table.h"

#include <fenv.h>

#define PERCYCLE_INTERNAL __attribute__((visibility("hidden")))

/* This model needs no call to find the variable, and no allocation on a thread's first use. */
#define PERCYCLE_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* The low bit turns capture off, and the rest count resets. One comparison with a table's copy covers both. */
enum { CONTROL_CAPTURE_OFF = 1, CONTROL_RESET_STEP = 2 };
extern PERCYCLE_INTERNAL uint64_t percycle_control;

/* Never NULL: a thread without a table points at this one, which matches no value of percycle_control. */
extern PERCYCLE_INTERNAL struct table percycle_no_table;
extern PERCYCLE_INTERNAL PERCYCLE_THREAD_LOCAL struct table *percycle_own_table;

/* Set once a region has been passed over because capture was off. */
extern PERCYCLE_INTERNAL bool percycle_saw_muted_region;

/* Brackets the library's slow work. It keeps errno, holds off cancellation, and keeps signal handlers out. */
struct visit {
    int saved_errno, cancel_state;
    fenv_t floating_point; /* NaN means "not measured" here, and the program may trap it */
};

/* False if this thread is inside the library already. */
bool percycle_enter(struct visit *visit);
void percycle_leave(const struct visit *visit);

/* During a visit: this thread's table, made if need be, with any reset applied. NULL without memory. */
struct table *percycle_ready_table(void);

/* Whether this process was forked, and whether `token` is from a table of its parent. */
bool percycle_is_forked_child(void);
bool percycle_is_parents_token(uint64_t token);

/* During a visit: adds every thread's rows to `result`. */
void percycle_collect_threads(struct result *result);

/* During a visit: ends the regions that are open on this thread. */
void percycle_close_own_regions(void);

#endif
