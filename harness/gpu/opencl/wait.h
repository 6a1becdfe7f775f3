/* Waits with a deadline, which OpenCL does not have. */
#ifndef PERCYCLE_HARNESS_GPU_OPENCL_WAIT_H
#define PERCYCLE_HARNESS_GPU_OPENCL_WAIT_H

#include "harness/gpu/opencl/runtime.h"

/* Returns the event's status as soon as it has completed or failed, or else at the deadline. */
cl_int percycle_cl_wait(cl_event event, bool is_on_cpu, uint64_t deadline_ns);

/* Sleeps before the next look at something that has been awaited since `began_ns`, for 1% of that time. */
void percycle_cl_pause(uint64_t began_ns);

#endif
