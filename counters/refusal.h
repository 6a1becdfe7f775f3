/* Why perf_event_open refused, and what would help. */
#ifndef PERCYCLE_COUNTERS_REFUSAL_H
#define PERCYCLE_COUNTERS_REFUSAL_H

#include "counters/event.h"

struct refusal {
    const char *cause; /* a fixed word for scripts: no-pmu, no-event, paranoid, seccomp, policy, limit, busy, kernel */
    char reason[PERCYCLE_REASON_SIZE];
    char remedy[PERCYCLE_REASON_SIZE];
};

/* Explains the errno `error`. `root` is as in sysfs.h. */
struct refusal percycle_explain_refusal(const char *root, int error);

/* Returns the reason alone, for a counter that failed on one thread and works on others. It reads no file. */
const char *percycle_refusal_reason(int error);

/* Returns why an open counter has to be read by system call, and the remedy. `mapped` says whether it got its page. */
const char *percycle_explain_syscall_reads(bool mapped);

#endif
