/* Follows the OpenCL events that a program hands over, until they complete. Any thread may call these. */
#ifndef PERCYCLE_HARNESS_GPU_OPENCL_BACKEND_H
#define PERCYCLE_HARNESS_GPU_OPENCL_BACKEND_H

#include "harness/gpu/record.h"

/* Ends the record, now or later. */
void percycle_cl_track(const struct gpu_record *record, void *event);

/* Returns how many of the events handed over so far were still outstanding at the deadline. */
size_t percycle_cl_flush(uint64_t deadline_ns);

#endif
