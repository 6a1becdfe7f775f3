#include "harness/bench/driver/pass_timed.h"

#include "harness/bench/driver/passes.h"
#include "harness/gpu/device.h"

#include <math.h>

/* Reading the CPU time of a kernel's own threads takes system calls, which a longer batch makes up for. */
#define OWN_THREADS_BATCH_NS 1e6

/* A core lets its vector units come up to speed in steps. On Zen 3 an AVX2 kernel ran up to 70% slower for 2 ms. */
#define WARM_UP_NS 3e6

/* A call this long hardly notices cold caches. */
#define LONG_CALL_NS 200e6

#define MOST_CALLS_PER_BATCH 0x1p32

/* A round or a pair runs this pass, and the others follow it. */
const struct driver_pass percycle_driver_pass_timed = {0};

double percycle_timed_pass_warm_up_ns(const struct case_run *run) {
    return percycle_case_is_on_gpu(run) ? PERCYCLE_GPU_WARM_UP_NS : WARM_UP_NS;
}

static double usual_batch_ns(const struct case_run *run) {
    if (percycle_case_is_on_gpu(run))
        return PERCYCLE_GPU_BATCH_NS;
    return run->own_threads ? OWN_THREADS_BATCH_NS : PERCYCLE_BATCH_NS;
}

bool percycle_timed_pass_size_batches(struct session *session, double shortest_ns) {
    struct case_run *run = session->run;
    double batch_ns = fmax(usual_batch_ns(run), shortest_ns), first_call_ns = 0;
    struct arena scratch = {0};
    for (uint64_t calls = 1, tries = 0; session->is_open && !run->calls_per_batch; tries++) {
        double began_ns = percycle_session_age_ns(session);
        struct run_request request = {.calls = calls, .batches = tries && first_call_ns < LONG_CALL_NS ? 2 : 1};
        struct run_reply reply;
        if (!percycle_session_measure(session, request, &scratch, &reply))
            break;
        const struct batches *batches = &reply.batches;
        double timed_ns = fmin(batches->items[0].wall_ns, batches->items[batches->count - 1].wall_ns) * (double)calls;
        double wall_ns = (percycle_session_age_ns(session) - began_ns) / (double)request.batches;
        /* Preparation is not timed, so it needs a bound of its own. */
        double growth = fmin(batch_ns / fmax(timed_ns, 1), run->prepares ? 5 * batch_ns / wall_ns : INFINITY);
        /* A GPU case has launched once already, so a long launch need not be timed twice. */
        bool is_warm = percycle_case_is_on_gpu(run) && timed_ns > LONG_CALL_NS;
        first_call_ns = tries ? first_call_ns : timed_ns;
        if ((growth < 1.25 && (tries > 0 || is_warm)) || (double)calls >= MOST_CALLS_PER_BATCH) {
            run->calls_per_batch = calls;
            run->needs_warm_up = timed_ns < LONG_CALL_NS || first_call_ns > 1.1 * timed_ns;
            run->batch_ns = run->prepares ? wall_ns : timed_ns;
        }
        calls = (uint64_t)fmin(ceil((double)calls * fmin(growth, 100)), MOST_CALLS_PER_BATCH);
    }
    percycle_arena_free(&scratch);
    return session->is_open;
}
