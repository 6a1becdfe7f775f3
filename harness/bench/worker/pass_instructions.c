/* The instructions pass runs under Valgrind, whose count takes the place of the cycle counter in the meter. Without
 * Valgrind, it samples which instructions the calls really execute. */
#include "counters/native_path.h"
#include "harness/bench/worker/passes.h"

/* Counting starts only here, so that the set-up runs at full speed. */
static void count_with_callgrind(percycle_bench *bench) {
    static struct callgrind callgrind; /* a worker runs one case, with one copy of its body */
    callgrind = (struct callgrind){.dumps = bench->job->start.callgrind_dumps};
    bench->meter.callgrind = callgrind.dumps ? &callgrind : NULL;
}

static void begin_request(struct job *job) {
    struct callgrind *callgrind = job->members[0].meter.callgrind;
    if (callgrind)
        callgrind->system_calls = 0;
    else
        percycle_native_path_start();
}

static void start_watching(percycle_bench *bench) {
    percycle_native_path_watch(!bench->meter.callgrind);
}

static void stop_watching(percycle_bench *bench) {
    (void)bench;
    percycle_native_path_watch(false);
}

static void finish_reply(struct job *job, struct run_reply *reply, struct arena *arena) {
    (void)arena;
    const struct meter *meter = &job->members[0].meter;
    if (meter->callgrind)
        reply->system_calls = meter->callgrind->system_calls;
    else
        reply->hidden_extension = percycle_native_path_stop();
    if (meter->counters[MEASURE_CYCLES].broken)
        reply->failure = "Valgrind wrote no count";
}

const struct worker_pass percycle_worker_pass_instructions = {.enter_loop = count_with_callgrind,
                                                              .begin_request = begin_request,
                                                              .before_calls = start_watching,
                                                              .after_calls = stop_watching,
                                                              .finish_reply = finish_reply};
