/* All the threads' tables: their birth and death, fork, reset and capture. */
#ifndef PERCYCLE_HARNESS_REGIONS_REGISTRY_H
#define PERCYCLE_HARNESS_REGIONS_REGISTRY_H

#include "harness/regions/slow_path.h"
#include "harness/regions/table.h"

/* The low bit turns capture off, and the rest count resets. One comparison with a table's copy covers both. */
enum { CONTROL_CAPTURE_OFF = 1, CONTROL_RESET_STEP = 2 };
extern PERCYCLE_INTERNAL uint64_t percycle_control;

/* Never NULL: a thread without a table points at this one, which matches no value of percycle_control. */
extern PERCYCLE_INTERNAL struct table percycle_no_table;
extern PERCYCLE_INTERNAL PERCYCLE_THREAD_LOCAL struct table *percycle_own_table;

/* Set once a region has been passed over because capture was off. */
extern PERCYCLE_INTERNAL bool percycle_saw_muted_region;

/* During a visit that is not for a region. No other thread can fork meanwhile, so it also serves for calls that take
 * locks in other libraries, which a child would find held for good. */
void percycle_registry_lock(void);
void percycle_registry_unlock(void);

/* During a visit: this thread's table, made if need be, with any reset applied. NULL without memory. */
struct table *percycle_registry_ready_table(void);

/* Whether this process was forked, and whether `token` is from a table of its parent. */
bool percycle_lifecycle_is_forked_child(void);
bool percycle_registry_is_parents_token(uint64_t token);

/* During a visit: adds every thread's rows to `result`. */
void percycle_registry_collect(struct result *result);

/* During a visit: ends the regions that are open on this thread. */
void percycle_registry_close_own_regions(void);

#endif
