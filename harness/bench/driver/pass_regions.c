#include "harness/bench/driver/pass_regions.h"

#include "results/analysis/merge.h"
#include "results/formats/input/input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES_IN_A_ROUND = 3 };

/* Its `regions` are NULL if the worker had none to send. `timed_ns` is what a step took. */
static struct child_pass run_pass(struct session *session, uint64_t steps, double *timed_ns) {
    struct arena scratch = {0};
    struct batches batches = {0};
    struct child_pass pass = {.calls = (double)steps * percycle_case_copies(session->run)};
    struct json_object *answer = percycle_session_measure(
        session, (struct batch_request){.calls = steps, .batches = 1, .with_regions = true}, &scratch, &batches);
    struct result *regions = answer ? percycle_result_new() : NULL;
    bool is_read = regions && percycle_rows_from_json(regions, &regions->rows, json_object_object_get(answer, "rows"),
                                                      &(struct problem){""});
    const struct row *loop = is_read ? percycle_row_find(&regions->rows, PERCYCLE_LOOP_LABEL) : NULL;
    if (loop) {
        pass.regions = regions;
        pass.cycles_per_call = loop->cycles / pass.calls;
        pass.ns_per_call = loop->ns_per_call * (double)loop->calls.value / pass.calls;
        *timed_ns = batches.items[0].wall_ns;
    } else {
        percycle_result_free(regions);
    }
    json_object_put(answer);
    percycle_arena_free(&scratch);
    return pass;
}

bool percycle_regions_pass_gauge(struct session *session, struct child_passes *passes) {
    const struct case_run *run = session->run;
    passes->cost_ratio = 1;
    /* Only a short kernel can be slowed much. Its first pass pays for making the table, so the second counts. */
    for (int try = 0; try < 2 && session->is_open && run->calls_per_batch > 1 && !run->prepares; try++) {
        double step_ns = 0;
        percycle_result_free(run_pass(session, run->calls_per_batch, &step_ns).regions);
        passes->cost_ratio = fmax(step_ns * (double)run->calls_per_batch / run->batch_ns, 1);
    }
    return session->is_open;
}

bool percycle_regions_pass_run(struct session *session, struct child_passes *passes, uint64_t steps, size_t round) {
    for (uint64_t left = PASSES_IN_A_ROUND; left > 0 && steps > 0 && session->is_open; left--) {
        uint64_t share = (steps + left - 1) / left;
        steps -= share;
        struct child_pass pass = run_pass(session, share, &(double){0});
        pass.round = round;
        if (pass.regions)
            ARENA_APPEND(&session->run->result->arena, *passes, pass);
    }
    return session->is_open;
}

/* The regions of the loop's own threads lie below its label, and those of the kernel's other threads beside it. */
static void merge_pass(struct result *result, struct row *into, const struct child_pass *pass) {
    FOR_EACH_CHILD (top, &pass->regions->rows.root) {
        bool is_loop = strcmp(top->name, PERCYCLE_LOOP_LABEL) == 0;
        struct row *twin = is_loop ? into : percycle_row_at(result, &result->rows, into, top->name);
        if (twin && !is_loop)
            percycle_merge_row(result, twin, top);
        if (twin)
            percycle_merge_children(result, &result->rows, twin, top);
    }
}

static int compare_passes(const void *left, const void *right) {
    double a = ((const struct child_pass *)left)->cycles_per_call,
           b = ((const struct child_pass *)right)->cycles_per_call;
    return (a > b) - (a < b);
}

/* The fast passes may have made fewer calls of a region than the rest, for each of its parent's. Only where the
 * kernel's other threads have regions may the children be much more than the parent. */
static double trim_to_fit(double parent_per_call, const struct row *parent, double sum, bool has_other_threads) {
    double budget = parent_per_call * (double)parent->calls.value;
    return sum > budget && (!has_other_threads || sum < 1.1 * budget) ? budget / sum * (1 - 1e-12) : 1;
}

/* The two differ where the passes ran at another clock than the batches, or were estimated to. */
struct scale {
    double cycles, ns;
};

/* Gives each row below `parent` the cost that it had in the fast passes, times `scale`. */
static void take_costs(const struct case_run *run, struct row *parent, const struct result *fast, struct scale scale,
                       bool has_other_threads) {
    struct result *result = run->result;
    double cycles = 0, ns = 0;
    FOR_EACH_CHILD (row, parent) {
        const struct row *twin = percycle_row_find(&fast->rows, row->id);
        row->cycles_per_call = (twin ? twin : row)->cycles_per_call * scale.cycles;
        row->ns_per_call = (twin ? twin : row)->ns_per_call * scale.ns;
        cycles += row->cycles_per_call * (double)row->calls.value;
        ns += row->ns_per_call * (double)row->calls.value;
    }
    double trim = trim_to_fit(parent->cycles_per_call, parent, cycles, has_other_threads);
    double ns_trim = trim * trim_to_fit(parent->ns_per_call, parent, ns * trim, has_other_threads);
    if (trim < 0.9)
        percycle_notes_add(&result->arena, &run->row->notes, NOTE_CHILD_ROWS,
                           "some child rows are scaled down to their parent: their share differs from call to call");
    FOR_EACH_CHILD (row, parent) {
        row->cycles_per_call *= trim;
        row->ns_per_call *= ns_trim;
        row->cycles = row->cycles_per_call * (double)row->calls.value;
        row->min_cycles = row->min_cycles > row->cycles_per_call ? row->cycles_per_call : row->min_cycles;
        row->max_cycles = row->max_cycles < row->cycles_per_call ? row->cycles_per_call : row->max_cycles;
        row->params = parent->params;
        if (!isnan(row->cycles_per_call))
            ARENA_APPEND(&result->arena, row->cycle_samples, row->cycles_per_call);
        ARENA_APPEND(&result->arena, row->ns_samples, row->ns_per_call);
        take_costs(run, row, fast, (struct scale){scale.cycles * trim, scale.ns * ns_trim}, false);
    }
}

/* The case's own figure comes from its best batches, and a pass is a mean over all its calls. So the passes only say
 * how the cycles divide, and the fastest third of them at that. */
void percycle_regions_pass_add_rows(const struct case_run *run, struct child_passes *passes, const bool *is_round_kept,
                                    size_t round_count) {
    struct result *fast = passes->count ? percycle_result_new() : NULL;
    struct row *fast_case = fast ? percycle_row_at(fast, &fast->rows, NULL, run->row->name) : NULL;
    if (fast_case)
        qsort(passes->items, passes->count, sizeof *passes->items, compare_passes);
    double cycles = 0, ns = 0, calls = 0;
    bool has_other_threads = false;
    for (size_t i = 0; fast_case && i < passes->count; i++) {
        const struct child_pass *pass = &passes->items[i];
        has_other_threads |= pass->regions->rows.root.first_child != pass->regions->rows.root.last_child;
        if (pass->round < round_count && is_round_kept[pass->round])
            merge_pass(run->result, run->row, pass);
        if (i <= passes->count / 3) {
            merge_pass(fast, fast_case, pass);
            cycles += pass->cycles_per_call * pass->calls;
            ns += pass->ns_per_call * pass->calls;
            calls += pass->calls;
        }
    }
    /* With its own threads, the loop's region has only one thread's part of the case's cycles. */
    struct scale scale = {1, 1};
    if (!run->own_threads && cycles > 0 && ns > 0)
        scale = (struct scale){run->row->cycles_per_call * calls / cycles, run->row->ns_per_call * calls / ns};
    if (fast_case)
        take_costs(run, run->row, fast, scale, has_other_threads);
    if (run->row->first_child && scale.cycles < 0.9)
        percycle_notes_add(
            &run->result->arena, &run->row->notes, NOTE_CHILD_ROWS,
            "the child rows are scaled down to this row: with its regions on, the kernel ran over 10%% slower");
    if (run->row->first_child && scale.cycles > 1.1)
        percycle_notes_add(
            &run->result->arena, &run->row->notes, NOTE_CHILD_ROWS,
            "the child rows are scaled up to this row: with its regions on, the kernel ran over 10%% faster");
    percycle_result_free(fast);
}

void percycle_regions_pass_free(struct child_passes *passes) {
    for (size_t i = 0; i < passes->count; i++)
        percycle_result_free(passes->items[i].regions);
    passes->count = 0;
}
