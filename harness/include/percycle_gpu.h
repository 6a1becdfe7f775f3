/**
 * @file
 * GPU kernels, through HSA or OpenCL, in the same table, files and gate as CPU code. No vendor header or library is
 * needed to build: a runtime is loaded when it is first asked for.
 *
 * percycle/gpu_device.h opens a device and runs kernels on it. percycle/gpu_track.h times what a program has launched
 * on queues of its own.
 */
#ifndef PERCYCLE_GPU_H
#define PERCYCLE_GPU_H

#include <percycle.h>
#include <percycle/gpu_device.h>
#include <percycle/gpu_track.h>

#endif
