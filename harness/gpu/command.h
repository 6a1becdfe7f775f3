/* Runs a command that has been checked. */
#ifndef PERCYCLE_HARNESS_GPU_COMMAND_H
#define PERCYCLE_HARNESS_GPU_COMMAND_H

#include "harness/gpu/device.h"

/* Runs the command `count` times, up to GPU_MOST_IN_FLIGHT, one after another. With `is_recorded` they go to the report
 * and the trace, if capture is on. Returns false after percycle_gpu_fail(). */
bool percycle_run_gpu_command(const struct gpu_command *command, size_t count, bool is_recorded,
                              struct gpu_times *times);

/* Runs the command once. With `repeats` it runs it as the case's loop, or outside a benchmark for about 0.1 s. Returns
 * 0 or -1. */
int percycle_gpu_command_issue(const struct gpu_command *command, bool repeats);

#endif
