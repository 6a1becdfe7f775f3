#include "results/model/derived.h"

#include "results/model/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A case's memory includes its stack and a few pages of the harness, and often a second copy for checking results. */
#define UNDECLARED_BYTES (128.0 * 1024)
#define UNDECLARED_RATIO 8.0

static double divide(double dividend, double divisor) {
    return divisor > 0 ? dividend / divisor : NAN;
}

static double value_of(struct total total) {
    return total.known ? (double)total.value : NAN;
}

double percycle_work_per_call(const struct row *row, enum work_field field) {
    return divide(value_of(row->work[field]), value_of(row->calls));
}

double percycle_rate(const struct row *row, enum work_field field) {
    return divide(percycle_work_per_call(row, field), row->cycles_per_call);
}

double percycle_bytes_per_ns(const struct row *row) {
    return divide(percycle_work_per_call(row, WORK_READ) + percycle_work_per_call(row, WORK_WRITTEN), row->ns_per_call);
}

double percycle_ops_per_ns(const struct row *row) {
    return divide(percycle_work_per_call(row, WORK_OPS), row->ns_per_call);
}

double percycle_team_rate(const struct row *row, enum work_field field) {
    return divide(percycle_work_per_call(row, field) * row->team.calls_per_step, row->team.wall_ns);
}

static double bytes_of_all_copies(const struct row *row, enum work_field field) {
    return fmax(percycle_work_per_call(row, field), 0) * fmax(row->team.calls_per_step, 1);
}

double percycle_working_set(const struct row *row) {
    double declared = bytes_of_all_copies(row, WORK_READ) + bytes_of_all_copies(row, WORK_WRITTEN);
    /* Calls that each touch a small part of much memory are most likely walking through it. */
    if (declared == 0 || row->memory_bytes > UNDECLARED_RATIO * declared + UNDECLARED_BYTES)
        return row->memory_bytes;
    return fmin(declared, row->memory_bytes);
}

double percycle_least_working_set(const struct row *row) {
    return fmin(fmax(bytes_of_all_copies(row, WORK_READ), bytes_of_all_copies(row, WORK_WRITTEN)), row->memory_bytes);
}

double percycle_ipc(const struct row *row) {
    const struct figure *instructions = percycle_figure_find(&row->events, "instructions");
    return instructions && row->kind != ROW_GPU ? divide(instructions->value, row->cycles_per_call) : NAN;
}

double percycle_total_cycles(const struct row *row) {
    return isnan(row->cycles) ? value_of(row->calls) * row->cycles_per_call : row->cycles;
}

double percycle_children_cycles(const struct row *row) {
    double sum = 0;
    FOR_EACH_CHILD (child, row) {
        double cycles = percycle_total_cycles(child);
        sum += isnan(cycles) || child->kind == ROW_GPU ? 0 : cycles;
    }
    return sum;
}

double percycle_self_cycles(const struct row *row) {
    return isnan(row->cycles) ? NAN : fmax(row->cycles - percycle_children_cycles(row), 0);
}

double percycle_row_spread(const struct row *row) {
    const struct numbers *samples = row->cycle_samples.count ? &row->cycle_samples : &row->ns_samples;
    return percycle_spread(samples->items, samples->count);
}

double percycle_quiet_share(const struct row *row) {
    double quiet = 0;
    for (size_t i = 0; i < row->quiet_samples.count; i++)
        quiet += row->quiet_samples.items[i] > 0;
    return divide(quiet, (double)row->quiet_samples.count);
}

double percycle_quiet_cycles(const struct row *row) {
    size_t samples = row->cycle_samples.count, count = 0;
    double *cycles = samples && samples == row->quiet_samples.count ? malloc(samples * sizeof *cycles) : NULL;
    for (size_t i = 0; cycles && i < samples; i++)
        if (row->quiet_samples.items[i] > 0)
            cycles[count++] = row->cycle_samples.items[i];
    double median = percycle_median(cycles, count);
    free(cycles);
    return median;
}

bool percycle_is_disturbed(const struct row *row) {
    return percycle_quiet_share(row) <= 0.5 &&
           !(row->cycles_per_call <= PERCYCLE_NOTABLE_DISTURBANCE * percycle_quiet_cycles(row));
}

const struct row *percycle_top_row(const struct row *row) {
    while (row->depth > 1)
        row = row->parent;
    return row;
}

bool percycle_stands_alone(const struct row *row) {
    return row->depth == 1 || percycle_top_row(row)->kind == ROW_REGION;
}

double percycle_threads_running(const struct row *row) {
    const struct team *team = &percycle_top_row(row)->team;
    return fmax(row->depth == 1 ? team->threads : team->calls_per_step, 1);
}

bool percycle_has_figures(const struct row *row) {
    return row->calls.known || !isnan(row->cycles_per_call) || !isnan(row->ns_per_call);
}

bool percycle_has_roofline(const struct row *row) {
    return row->roofline.bound || !isnan(row->roofline.intensity);
}

bool percycle_holds_means(const struct row *row) {
    return row->kind == ROW_REGION || row->is_tracked;
}

const struct param *percycle_param_find(const struct row *row, const char *name) {
    for (size_t i = 0; i < row->params.count; i++)
        if (strcmp(row->params.items[i].name, name) == 0)
            return &row->params.items[i];
    return NULL;
}

bool percycle_has_param(const struct row *row, const char *name) {
    return percycle_param_find(row, name) != NULL;
}
