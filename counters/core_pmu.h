/* The PMUs of the CPU cores. A hybrid CPU has one for each kind of core, and an event counts on one of them only. */
#ifndef PERCYCLE_COUNTERS_CORE_PMU_H
#define PERCYCLE_COUNTERS_CORE_PMU_H

#include "counters/event.h"

struct core_pmu {
    char name[64]; /* of the PMU that serves the CPU asked about; empty if there is none */
    uint32_t type;
    int kinds; /* how many core PMUs the machine has */
};

/* Returns the PMU that serves `cpu`. `root` is as in sysfs.h. */
struct core_pmu percycle_core_pmu(const char *root, int cpu);

/* Returns the event, addressed to that PMU where the machine has several. */
struct event percycle_event_on_pmu(struct event event, const struct core_pmu *pmu);

#endif
