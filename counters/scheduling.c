#include "counters/scheduling.h"

#include "counters/cpu_time.h"
#include "counters/ticks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Reading the two clocks and taking an interrupt account for a smaller gap between them. */
#define LEAST_PREEMPTION_NS 10e3

static uint64_t cpu_ns(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Returns how long this thread has stood on a run queue, or 0 if the kernel does not say. */
static uint64_t queued_ns(void) {
    char text[96] = "";
    int fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    bool is_read = fd >= 0 && read(fd, text, sizeof text - 1) > 0;
    if (fd >= 0)
        close(fd);
    return is_read ? strtoull(text + strcspn(text, " "), NULL, 10) : 0;
}

/* The wall clock is read innermost, since the kernel often switches tasks at the end of a system call. */
void percycle_preemption_start(struct preemption_timer *timer) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    timer->waits = (uint64_t)usage.ru_nvcsw;
    timer->preemptions = (uint64_t)usage.ru_nivcsw;
    timer->queued_ns = timer->has_waited ? queued_ns() : 0;
    timer->cpu_ns = cpu_ns(CLOCK_PROCESS_CPUTIME_ID);
    timer->wall_ns = percycle_now_ns();
}

struct preemption percycle_preemption_stop(struct preemption_timer *timer) {
    /* It is the process's CPU time, so that its own other threads never count as a preemption. */
    double off_ns = (double)(percycle_now_ns() - timer->wall_ns);
    off_ns -= (double)(cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - timer->cpu_ns);
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    /* Where the thread has waited, only the run queue's figure tells the wait from a preemption. That is dearer to
     * read, so it is read only for a thread that is known to wait. */
    if ((uint64_t)usage.ru_nvcsw != timer->waits) {
        double in_queue_ns = timer->queued_ns ? (double)queued_ns() - (double)timer->queued_ns : 0;
        off_ns = in_queue_ns < off_ns ? in_queue_ns : off_ns;
        timer->has_waited = true;
    }
    return (struct preemption){(uint64_t)usage.ru_nivcsw != timer->preemptions,
                               off_ns > LEAST_PREEMPTION_NS ? off_ns : 0};
}

struct cpu_time_bounds percycle_other_threads_cpu_time(void) {
    percycle_process_cpu_ns(); /* this brings the process's clock up to date */
    double own_before = (double)cpu_ns(CLOCK_THREAD_CPUTIME_ID), all = (double)cpu_ns(CLOCK_PROCESS_CPUTIME_ID);
    return (struct cpu_time_bounds){all - (double)cpu_ns(CLOCK_THREAD_CPUTIME_ID), all - own_before};
}
