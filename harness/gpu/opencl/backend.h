/* Follows the OpenCL events that a program hands over, until they complete. Any thread may call these. */
#ifndef PERCYCLE_HARNESS_GPU_OPENCL_BACKEND_H
#define PERCYCLE_HARNESS_GPU_OPENCL_BACKEND_H

#include "harness/gpu/record.h"

extern const struct gpu_backend percycle_opencl_backend;

/* Ends the record, now or later. */
void percycle_cl_track(struct gpu_record *record, struct gpu_handles handles);

/* Returns how many of the events handed over so far were still outstanding at the deadline. */
size_t percycle_cl_flush(uint64_t deadline_ns);

#endif
