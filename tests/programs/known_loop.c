/* Regions round a loop of known length, for machines with a PMU. The argument after the scenario is the laps. */
#include "tests/programs/known.h"
#include "tests/programs/scenarios.h"

#include <percycle.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

static void *run_known(void *label) {
    long laps = number_argument(0);
    for (int call = 0; call < 4; call++)
        PROFILE(label ? label : "known", known_loop(laps));
    return NULL;
}

static void plain(void) {
    long laps = number_argument(0);
    PROFILE("parent", for (int call = 0; call < 4; call++) PROFILE("known", known_loop(laps)));
}

static void once(void) {
    long laps = number_argument(0);
    PROFILE("known", known_loop(laps));
}

static void threaded(void) {
    run_threads(4, run_known);
}

static void forked(void) {
    run_known("before");
    pid_t child = fork();
    run_known(child ? "parent" : "child");
    int status = 0;
    REQUIRE(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
}

static void closing_everything(void) {
    run_known("before");
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    run_known("after");
}

/* Preempts whatever shares its CPU, until it is killed. */
static void waking(void) {
    REQUIRE(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) == 0);
    while (usleep(100) == 0)
        continue;
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scenario scenarios[] = {SCENARIO(plain),
                                                SCENARIO(once),
                                                SCENARIO(threaded),
                                                SCENARIO(forked),
                                                SCENARIO(closing_everything),
                                                SCENARIO(waking),
                                                {0}};
    return run_scenario(scenarios, argv);
}
