/* The loop of a GPU case is a command, which the device times. A batch is some launches in a row. */
#include "counters/ticks.h"
#include "harness/bench/worker/body.h"
#include "harness/bench/worker/requests.h"
#include "harness/bench/worker/team.h"
#include "harness/gpu/command.h"
#include "harness/runtime/gpu.h"
#include "harness/runtime/setup.h"

#include <math.h>

static void end_case(percycle_bench *bench, enum gpu_outcome outcome, const char *cause) {
    if (outcome == GPU_ABSENT)
        percycle_body_skip(bench, "%s", cause);
    bool is_late = bench->job->deadline_ns && percycle_now_ns() >= bench->job->deadline_ns;
    percycle_body_fail(bench, "%s%s", cause,
                       is_late ? "; a slow device needs a longer --timeout or a smaller size" : "");
}

/* Only the first launch meets an idle queue, so only its wait says anything about the runtime. */
static void run_batch(percycle_bench *bench, const struct gpu_command *command) {
    struct job *job = bench->job;
    struct gpu_times times[GPU_MOST_IN_FLIGHT];
    uint64_t device_ns = 0, wall_ns = 0, most = job->times_calls_alone ? 1 : GPU_MOST_IN_FLIGHT;
    bool is_traced = percycle_setup()->trace[0];
    job->gpu.queue_ns = NAN;
    for (uint64_t left = job->request.calls, count; left > 0; left -= count) {
        count = left < most ? left : most;
        percycle_inputs_prepare(bench);
        percycle_capture(is_traced);
        uint64_t began_ns = percycle_now_ns();
        percycle_run_gpu_command(command, count, is_traced, times);
        wall_ns += percycle_now_ns() - began_ns;
        percycle_capture(0);
        if (left == job->request.calls && times[0].queued && times[0].queued <= times[0].start)
            job->gpu.queue_ns = (double)(times[0].start - times[0].queued);
        for (size_t i = 0; i < count; i++) {
            if (!times[i].start)
                percycle_body_skip(bench, "the runtime gives no times for a %s", command->type);
            device_ns += times[i].end - times[i].start;
        }
    }
    job->gpu.batch = (struct batch_figures){(double)device_ns * command->gpu->info.rated_mhz / 1e3, (double)device_ns,
                                            .wall_ns = (double)wall_ns};
}

static void measure(percycle_bench *bench, const struct gpu_command *command) {
    struct job *job = bench->job;
    if (bench->stage != STAGE_BEFORE_LOOP)
        percycle_body_fail(bench, "the case has more than one loop; it needs exactly one");
    if (job->start.cold || job->start.pass == PASS_INSTRUCTIONS)
        percycle_body_skip(bench, "%s does not apply to a GPU", job->start.cold ? "--cold" : "counting instructions");
    bench->work = command->work;
    percycle_inputs_enter_loop(bench);
    bench->stage = STAGE_CALLS;
    job->gpu.device = command->gpu;
    if (!percycle_job_is_over(job)) {
        /* A runtime may finish compiling a kernel at its first launch. */
        percycle_inputs_prepare(bench);
        percycle_run_gpu_command(command, 1, false, &(struct gpu_times){0});
        for (percycle_requests_begin(job); !job->is_finished; percycle_requests_end_batch(job))
            run_batch(bench, command);
    }
    bench->stage = STAGE_AFTER_LOOP;
}

percycle_gpu *percycle_gpu_open_at(percycle_bench *bench, const char *backend, unsigned index) {
    if (!bench)
        return percycle_gpu_new((struct gpu_host){0}, backend, index);
    struct job *job = bench->job;
    if (job->start.threads > 1)
        percycle_body_skip(bench, "the case uses a GPU, so --threads does not apply");
    /* The runtime's own threads inherit these CPUs, and a CPU device works on them. */
    if (bench->stage == STAGE_BEFORE_LOOP && !job->own_threads)
        percycle_team_bind(job, 0, percycle_team_allowed_cpus(job));
    percycle_gpu *gpu =
        percycle_gpu_new((struct gpu_host){bench, &job->deadline_ns, end_case, measure}, backend, index);
    ARENA_APPEND(&bench->arena, bench->gpus, gpu);
    return gpu;
}

percycle_gpu *percycle_gpu_open(percycle_bench *bench, const char *backend) {
    int asked = bench ? bench->job->start.device : 0;
    return percycle_gpu_open_at(bench, backend, asked > 0 ? (unsigned)asked : 0);
}

void percycle_gpu_case_free(percycle_bench *bench) {
    for (size_t i = 0; i < bench->gpus.count; i++)
        percycle_gpu_free(bench->gpus.items[i]);
    bench->gpus.count = 0;
}
