#include "harness/bench/driver/case_run.h"

bool percycle_case_begin(struct case_run *run, const struct run_env *env, const struct program *program,
                         const struct bench_case *spec, const char *id, struct result *result) {
    *run = (struct case_run){spec, program, result, .row = percycle_row_at(result, &result->rows, NULL, id)};
    if (!run->row)
        return false;
    run->row->kind = ROW_BENCH;
    run->row->params = spec->params;
    run->row->skipped = percycle_run_env_skip_reason(env, spec, &result->arena);
    return true;
}

int percycle_case_copies(const struct case_run *run) {
    return run->spec->threads ? run->spec->threads : 1;
}

bool percycle_case_is_on_gpu(const struct case_run *run) {
    return run->row->kind == ROW_GPU;
}

bool percycle_case_needs_wall_time(const struct case_run *run) {
    return run->own_threads || run->needs_all_cpus || run->uses_processes || percycle_case_copies(run) > 1;
}

bool percycle_case_is_alive(const struct case_run *run) {
    return !run->row->error && !run->row->skipped;
}

void percycle_case_take_ready(struct case_run *run, const struct ready_reply *ready) {
    struct result *result = run->result;
    run->step_work[WORK_READ] = ready->bytes_read;
    run->step_work[WORK_OPS] = ready->ops;
    run->step_work[WORK_WRITTEN] = ready->bytes_written;
    run->own_threads = ready->own_threads;
    run->memory_bytes = ready->memory_bytes;
    run->prepares = ready->prepares;
    run->can_hand_off = ready->can_hand_off;
    if (!ready->gpu || !ready->device || percycle_case_is_on_gpu(run))
        return;
    run->row->kind = ROW_GPU;
    run->row->device = percycle_arena_text(&result->arena, "%s", ready->device);
    run->gpu_ghz = ready->gpu->rated_mhz / 1e3;
    percycle_context_add_gpu(&result->context, &result->arena, ready->gpu);
}

void percycle_case_take_done(struct case_run *run, const struct done_reply *done) {
    struct result *result = run->result;
    if (done->error)
        run->row->error = percycle_arena_text(&result->arena, "%s", done->error);
    else if (done->skipped)
        run->row->skipped = percycle_arena_text(&result->arena, "%s", done->skipped);
    percycle_notes_add_all(&result->arena, &run->row->notes, &done->notes);
    for (size_t i = 0; i < done->metrics.count; i++)
        percycle_row_add_metric(result, run->row, done->metrics.items[i].name, done->metrics.items[i].value);
}
