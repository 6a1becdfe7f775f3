/* The threads pass sees whether the kernel's calls give work to other threads, or to other processes. */
#include "counters/scheduling.h"
#include "counters/ticks.h"
#include "harness/bench/worker/passes.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

/* Other threads count once they use this much CPU time for each unit of the calls' wall time. */
#define BUSY_SHARE 0.02

/* A pool spins for a while after it starts, OpenBLAS's for up to 0.1 s, and need have nothing to do with this case. */
enum { IDLE_CHECK_NS = 5000000, MOST_IDLE_CHECKS = 60 };

/* A worker runs one case, and only its leader comes here. */
static struct cpu_time_bounds before;
static long child_faults;

bool percycle_others_were_busy(struct cpu_time_bounds since, double wall_ns) {
    return percycle_other_threads_cpu_time().least_ns - since.most_ns > BUSY_SHARE * wall_ns;
}

/* Every process takes page faults, even one that is too short to be charged any time. */
static long faults_of_ended_children(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
}

static void wait_until_others_idle(struct job *job) {
    (void)job;
    before = percycle_other_threads_cpu_time();
    for (int check = 0; before.least_ns > 0 && check < MOST_IDLE_CHECKS; check++) {
        nanosleep(&(struct timespec){0, IDLE_CHECK_NS}, NULL);
        bool are_idle = !percycle_others_were_busy(before, IDLE_CHECK_NS);
        before = percycle_other_threads_cpu_time();
        if (are_idle)
            break;
    }
    child_faults = faults_of_ended_children();
}

static void report_others(struct job *job, struct run_reply *reply, struct arena *arena) {
    (void)arena;
    reply->uses_threads = percycle_others_were_busy(before, (double)(percycle_now_ns() - job->totals.began_ns));
    bool has_children = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
    reply->uses_processes = has_children || faults_of_ended_children() != child_faults;
}

const struct worker_pass percycle_worker_pass_threads = {.begin_request = wait_until_others_idle,
                                                         .finish_reply = report_others};
