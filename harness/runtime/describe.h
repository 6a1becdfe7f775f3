/* Puts the facts of this machine into a result's context. */
#ifndef PERCYCLE_HARNESS_RUNTIME_DESCRIBE_H
#define PERCYCLE_HARNESS_RUNTIME_DESCRIBE_H

#include "counters/clock.h"
#include "counters/topology.h"
#include "results/model/result.h"

/* Records the program, the host, the CPU and the clock. `cpu` is the one whose governor counts. */
void percycle_describe_machine(struct result *result, const struct clock_choice *clock, int cpu);

/* Records the counts of packages, cores and CPUs, and the caches. */
void percycle_describe_topology(struct result *result, const struct topology *topology);

#endif
