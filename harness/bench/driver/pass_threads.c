/* A kernel may start threads without saying so. On one CPU most runtimes would start none, so before a case is timed,
 * a worker of its own runs it with all the allowed CPUs, and sees whether other threads get work. It also learns how
 * many a kernel declares, so that the timed workers have that many CPUs when their runtimes load. */
#include "harness/bench/driver/pass_timed.h"
#include "harness/bench/driver/passes.h"

#define WATCH_NS 1e6

static void watch(struct session *session, struct case_run *run) {
    struct arena scratch = {0};
    struct run_reply reply;
    struct run_request request = {PASS_THREADS, .calls = 1, .batches = 1, .shortest_ns = WATCH_NS};
    if (percycle_session_measure(session, request, &scratch, &reply)) {
        run->needs_all_cpus = reply.uses_threads;
        run->uses_processes = reply.uses_processes;
    }
    percycle_arena_free(&scratch);
}

static void look_for_threads(struct run_env *env, struct case_run *run, void *state) {
    (void)state;
    if (env->options->in_process || percycle_case_copies(run) > 1)
        return;
    struct side_run side;
    if (percycle_side_run_open(&side, env, run, (struct worker_options){.pass = PASS_THREADS, .has_all_cpus = true})) {
        run->own_threads = side.run.own_threads;
        if (!run->own_threads && !percycle_case_is_on_gpu(&side.run))
            watch(&side.session, run);
    }
    percycle_side_run_close(&side, run);
}

const struct driver_pass percycle_driver_pass_threads = {.before_case = look_for_threads};
