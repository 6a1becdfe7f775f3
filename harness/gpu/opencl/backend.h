/* The OpenCL back end, and how it follows a program's own events until they complete. This header needs none of
 * OpenCL's. */
#ifndef PERCYCLE_HARNESS_GPU_OPENCL_BACKEND_H
#define PERCYCLE_HARNESS_GPU_OPENCL_BACKEND_H

#include "harness/gpu/record.h"

extern const struct gpu_backend percycle_opencl_backend;

/* This is the back end's `track`. It retains the event, and ends the record when that completes. */
void percycle_cl_track(struct gpu_record *record, struct gpu_handles handles);

/* This is the back end's `flush`. It returns how many of the events tracked so far were outstanding at the deadline. */
size_t percycle_cl_flush(uint64_t deadline_ns);

#endif
