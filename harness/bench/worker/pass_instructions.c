/* The instructions pass runs under Valgrind, whose count takes the place of the cycle counter in the meter. */
#include "harness/bench/worker/passes.h"

/* Counting starts only here, so that the set-up runs at full speed. */
static void count_with_callgrind(percycle_bench *bench) {
    static struct callgrind callgrind; /* a worker runs one case, with one copy of its body */
    callgrind = (struct callgrind){.dumps = bench->job->start.callgrind_dumps};
    bench->meter.callgrind = callgrind.dumps ? &callgrind : NULL;
}

static void check_count(struct job *job, struct run_reply *reply, struct arena *arena) {
    (void)arena;
    if (job->members[0].meter.counters[MEASURE_CYCLES].broken)
        reply->failure = "Valgrind wrote no count";
}

const struct worker_pass percycle_worker_pass_instructions = {.enter_loop = count_with_callgrind,
                                                              .finish_reply = check_count};
