/* Waits for a GPU's work, and learns why it will never end: a queue error, a memory fault, a reset or the deadline. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_MONITOR_H
#define PERCYCLE_HARNESS_GPU_HSA_MONITOR_H

#include "harness/gpu/backend.h"
#include "harness/gpu/hsa/runtime.h"

#include <stdatomic.h>

struct monitor {
    struct monitor *next;
    hsa_agent_t gpu;
    uint64_t tick_rate;
    _Atomic uint64_t owns_faults_until_ns;
    atomic_bool has_failed;
    bool has_timed_out;
    struct problem failure; /* the first; fixed once `has_failed` is set */
};

/* These start and stop listening for the GPU's faults. A monitor that has failed is never stopped, since the runtime
 * may go on calling it. */
bool percycle_hsa_monitor_start(struct monitor *monitor, hsa_agent_t gpu, uint64_t tick_rate, struct problem *problem);
void percycle_hsa_monitor_stop(struct monitor *monitor);

/* This is a queue's error callback. Its data is the monitor. */
void percycle_hsa_on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *monitor);

/* Returns false, with the cause, once anything has failed. */
bool percycle_hsa_is_healthy(struct monitor *monitor, struct problem *problem);

/* Work in flight lies between these two. Only then is a fault on this GPU taken for ours. */
void percycle_hsa_begin_work(struct monitor *monitor);
void percycle_hsa_end_work(struct monitor *monitor);

/* Sets a signal to 1, and makes it first if its handle is 0. */
bool percycle_hsa_arm_signal(hsa_signal_t *signal, struct problem *problem);

/* Returns whether to go on waiting for `what`. A deadline that has passed is a failure like any other. */
bool percycle_hsa_may_wait(struct monitor *monitor, uint64_t deadline_ns, const char *what, struct problem *problem);
/* Waits for the signal to reach 0. Returns false if the work failed, or the deadline passed. */
bool percycle_hsa_wait(struct monitor *monitor, hsa_signal_t signal, uint64_t deadline_ns, const char *what,
                       struct problem *problem);

#endif
