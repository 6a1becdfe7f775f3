/* The one lock over what is known of a program's GPU commands. It is held briefly and never across a call into a
 * runtime, whose callbacks take it. A forked child finds it free. */
#ifndef PERCYCLE_HARNESS_GPU_LOCK_H
#define PERCYCLE_HARNESS_GPU_LOCK_H

#include <pthread.h>

void percycle_gpu_lock(void);
void percycle_gpu_unlock(void);

#endif
