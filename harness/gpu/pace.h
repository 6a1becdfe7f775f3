/* How a GPU command is repeated, in a benchmark and outside one. */
#ifndef PERCYCLE_HARNESS_GPU_PACE_H
#define PERCYCLE_HARNESS_GPU_PACE_H

/* Enough launches in a row that the device, and not the host's wait, sets the pace. */
#define PERCYCLE_GPU_BATCH_NS 1000000

/* A GPU takes some milliseconds of load to raise its clock. */
#define PERCYCLE_GPU_WARM_UP_NS 20000000

#endif
