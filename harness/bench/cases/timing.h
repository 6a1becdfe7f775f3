/* A case's value on the axis "timing" says whether its calls may overlap. */
#ifndef PERCYCLE_HARNESS_BENCH_CASES_TIMING_H
#define PERCYCLE_HARNESS_BENCH_CASES_TIMING_H

#define PERCYCLE_TIMING_AXIS "timing=throughput,latency"

enum timing { TIMING_AS_WRITTEN, TIMING_THROUGHPUT, TIMING_LATENCY };

#endif
