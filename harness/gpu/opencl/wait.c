/* Waits with a deadline, which OpenCL does not have. */
/* A host may be timing the round trip, so a wait must end when the command does, and not at the end of some sleep. */

#include "counters/ticks.h"
#include "harness/gpu/opencl/runtime.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Past the first of these, the shortest sleep that Linux gives is 1% of the wait. */
enum { LONGEST_SPIN_NS = 5000000, LONGEST_PAUSE_NS = 1000000 };

/* One for all devices, since the callback of a command that hung may outlive its device. */
static uint32_t completions;

static void CL_CALLBACK announce(cl_event event, cl_int status, void *data) {
    (void)event, (void)status, (void)data;
    __atomic_add_fetch(&completions, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &completions, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void percycle_cl_pause(uint64_t began_ns) {
    uint64_t pause_ns = 1 + (percycle_now_ns() - began_ns) / 100;
    nanosleep(&(struct timespec){.tv_nsec = pause_ns < LONGEST_PAUSE_NS ? (long)pause_ns : LONGEST_PAUSE_NS}, NULL);
}

/* Spinning would take a CPU device's own cores from it, and a GPU's runtime may be late with a callback. */
cl_int percycle_cl_wait(cl_event event, bool is_on_cpu, uint64_t deadline_ns) {
    if (is_on_cpu && percycle_cl_event_status(event) > CL_COMPLETE)
        percycle_cl.SetEventCallback(event, CL_COMPLETE, announce, NULL);
    for (uint64_t began_ns = percycle_now_ns();;) {
        uint32_t seen = __atomic_load_n(&completions, __ATOMIC_SEQ_CST);
        cl_int status = percycle_cl_event_status(event);
        uint64_t now_ns = percycle_now_ns();
        if (status <= CL_COMPLETE || now_ns >= deadline_ns)
            return status;
        if (is_on_cpu)
            syscall(SYS_futex, &completions, FUTEX_WAIT_PRIVATE, seen, &(struct timespec){.tv_nsec = LONGEST_PAUSE_NS},
                    NULL, 0);
        else if (now_ns - began_ns < LONGEST_SPIN_NS)
            sched_yield();
        else
            percycle_cl_pause(began_ns);
    }
}
