/* Which columns and remarks a result's table has. grid.c draws it. */
#include "results/formats/formats.h"
#include "results/model/derived.h"
#include "results/model/ranks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum column {
    CALLS,
    SHARE_OF_TOTAL,
    SHARE_OF_PARENT,
    CYCLES,
    CYCLES_PER_CALL,
    SPREAD,
    NS_PER_CALL,
    FIRST_RATE,
    DEVICE_NS = FIRST_RATE + WORK_FIELDS,
    QUEUE_NS,
    DEVICE_TOTAL_MS,
    DEVICE_BYTES,
    DEVICE_OPS,
    NOMINAL_CYCLES,
    FIRST_NOMINAL_RATE,
    TEAM_WALL = FIRST_NOMINAL_RATE + WORK_FIELDS,
    TEAM_CYCLES,
    TEAM_BYTES,
    TEAM_OPS,
    IPC,
    INTENSITY,
    BOUND,
    SHARE_OF_CEILING,
    RANKS,
    FIRST_RANK_NS,
    FIRST_RANK_TOTAL = FIRST_RANK_NS + STATISTICS,
    SLOWEST_RANK = FIRST_RANK_TOTAL + STATISTICS,
    FIXED_COLUMNS
};

static const char *const headings[FIXED_COLUMNS] = {
    "Calls",
    "%Total",
    "%Parent",
    "Cycles",
    "Cycles/call",
    "±",
    "ns/call",
    "Reads/cycle",
    "Ops/cycle",
    "Writes/cycle",
    [DEVICE_NS] = "Device ns/call",
    "Queue ns/call",
    "Total ms",
    "GB/s",
    "Gop/s",
    "Nom. cycles/call",
    "Reads/nom. cycle",
    "Ops/nom. cycle",
    "Writes/nom. cycle",
    [TEAM_WALL] = "Team wall ns",
    "Team core cycles",
    "Team GB/s",
    "Team Gop/s",
    "IPC",
    [INTENSITY] = "Ops/byte",
    "Bound",
    "%Ceiling",
    [RANKS] = "Ranks",
    "Min ns/call",
    "Mean ns/call",
    "Max ns/call",
    "Min ms",
    "Mean ms",
    "Max ms",
    "Slowest rank",
};

struct layout {
    struct grid grid;
    struct texts events, metrics;
    double tree_cycles;
    bool has_ranks;
};

static void add_name(struct arena *arena, struct texts *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return;
    ARENA_APPEND(arena, *names, name);
}

static void add_names(struct arena *arena, struct texts *names, const struct figures *figures) {
    for (size_t i = 0; i < figures->count; i++)
        add_name(arena, names, figures->items[i].name);
}

struct texts percycle_event_columns(struct arena *arena, const struct tree *tree) {
    struct texts names = {0};
    FOR_EACH_ROW (row, tree)
        add_names(arena, &names, &row->events);
    return names;
}

struct texts percycle_metric_columns(struct arena *arena, const struct tree *tree) {
    struct texts names = {0};
    FOR_EACH_ROW (row, tree)
        add_names(arena, &names, &row->metrics);
    return names;
}

/* No work declared is no rate to show. */
static const char *rate_cell(struct arena *arena, double rate) {
    return rate > 0 ? percycle_number_cell(arena, rate) : NULL;
}

static const char *percent_cell(struct arena *arena, double share) {
    return isfinite(share) ? percycle_arena_text(arena, "%.1f%%", 100 * share) : NULL;
}

static const char *calls_cell(struct arena *arena, struct total calls) {
    if (calls.known && calls.value < 1000000)
        return percycle_arena_text(arena, "%" PRIu64, calls.value);
    return percycle_number_cell(arena, calls.known ? (double)calls.value : NAN);
}

static void fill_shares(const struct layout *layout, const char **cells, const struct row *row) {
    struct arena *arena = &layout->grid.page->arena;
    double cycles = percycle_row_total_cycles(row);
    double parent_cycles = row->depth > 1 ? percycle_row_total_cycles(row->parent) : layout->tree_cycles;
    if (row->kind == ROW_REGION && row->parent->kind != ROW_GPU)
        cells[SHARE_OF_PARENT] = percent_cell(arena, cycles / parent_cycles);
    if (percycle_row_top(row)->kind == ROW_REGION) {
        cells[SHARE_OF_TOTAL] = percent_cell(arena, cycles / layout->tree_cycles);
        cells[CYCLES] = percycle_number_cell(arena, cycles);
    }
}

static void fill_figures(struct arena *arena, const char **cells, const struct texts *names,
                         const struct figures *figures) {
    for (size_t i = 0; i < names->count; i++) {
        const struct figure *figure = percycle_figure_find(figures, names->items[i]);
        cells[i] = !figure ? NULL : isnan(figure->value) ? "-" : percycle_number_cell(arena, figure->value);
    }
}

static void fill_cycles(struct arena *arena, const char **cycles, const char **rates, const struct row *row) {
    *cycles = percycle_number_cell(arena, row->cycles_per_call);
    for (int field = 0; field < WORK_FIELDS; field++)
        rates[field] = rate_cell(arena, percycle_row_rate(row, field));
}

/* A GPU row has columns of its own, so that no figure of it stands under a heading of the CPU's. */
static void fill_gpu_cells(struct arena *arena, const char **cells, const struct row *row) {
    cells[DEVICE_NS] = percycle_number_cell(arena, row->ns_per_call);
    cells[QUEUE_NS] = percycle_number_cell(arena, row->queue_ns_per_call);
    if (row->is_tracked && row->calls.known)
        cells[DEVICE_TOTAL_MS] = percycle_number_cell(arena, row->ns_per_call * (double)row->calls.value / 1e6);
    cells[DEVICE_BYTES] = rate_cell(arena, percycle_row_bytes_per_ns(row));
    cells[DEVICE_OPS] = rate_cell(arena, percycle_row_ops_per_ns(row));
    fill_cycles(arena, &cells[NOMINAL_CYCLES], &cells[FIRST_NOMINAL_RATE], row);
}

static void fill_roofline(struct arena *arena, const char **cells, const struct roofline *roofline) {
    cells[INTENSITY] = percycle_number_cell(arena, roofline->intensity);
    cells[BOUND] = roofline->is_guess ? percycle_arena_text(arena, "%s?", roofline->bound) : roofline->bound;
    cells[SHARE_OF_CEILING] = percent_cell(arena, roofline->share);
}

static void fill_ranks(struct arena *arena, const char **cells, const struct row *row) {
    struct rank_summary summary = percycle_ranks_summarise(row);
    cells[RANKS] = percycle_arena_text(arena, "%zu", row->ranks.count);
    for (int statistic = 0; statistic < STATISTICS; statistic++) {
        const double *figures = summary.figures[statistic];
        if (isnan(figures[RANK_NS]))
            cells[FIRST_RANK_NS + statistic] = percycle_number_cell(arena, figures[RANK_NS_PER_CALL]);
        else
            cells[FIRST_RANK_TOTAL + statistic] = percycle_number_cell(arena, figures[RANK_NS] / 1e6);
    }
    cells[SLOWEST_RANK] = isnan(summary.slowest) ? NULL : percycle_arena_text(arena, "%.0f", summary.slowest);
}

static void fill_cells(const struct layout *layout, const char **cells, const struct row *row) {
    struct arena *arena = &layout->grid.page->arena;
    cells[CALLS] = calls_cell(arena, row->calls);
    cells[SPREAD] = percent_cell(arena, percycle_row_spread(row));
    if (row->kind == ROW_GPU) {
        fill_gpu_cells(arena, cells, row);
    } else {
        fill_shares(layout, cells, row);
        fill_cycles(arena, &cells[CYCLES_PER_CALL], &cells[FIRST_RATE], row);
        cells[NS_PER_CALL] = percycle_number_cell(arena, row->ns_per_call);
    }
    cells[TEAM_WALL] = percycle_number_cell(arena, row->team.wall_ns);
    cells[TEAM_CYCLES] = percycle_number_cell(arena, row->team.core_cycles);
    cells[TEAM_BYTES] =
        rate_cell(arena, percycle_row_team_rate(row, WORK_READ) + percycle_row_team_rate(row, WORK_WRITTEN));
    cells[TEAM_OPS] = rate_cell(arena, percycle_row_team_rate(row, WORK_OPS));
    cells[IPC] = percycle_number_cell(arena, percycle_row_ipc(row));
    fill_roofline(arena, cells, &row->roofline);
    if (layout->has_ranks && row->ranks.count > 0)
        fill_ranks(arena, cells, row);
    fill_figures(arena, cells + FIXED_COLUMNS, &layout->events, &row->events);
    fill_figures(arena, cells + FIXED_COLUMNS + layout->events.count, &layout->metrics, &row->metrics);
}

static void add_row(struct layout *layout, const struct result *result, const struct row *row) {
    struct arena *arena = &layout->grid.page->arena;
    struct grid_line *line = percycle_grid_add_line(&layout->grid, row->name);
    if (!line)
        return;
    line->indent = row->depth - 1;
    if (row->error || row->skipped) {
        line->remark = percycle_arena_text(arena, "%s: %s", row->error ? "failed" : "skipped",
                                           row->error ? row->error : row->skipped);
        line->tone = row->error ? TONE_BAD : TONE_FAINT;
    } else {
        fill_cells(layout, line->cells, row);
        line->tone = row->roofline.is_above ? TONE_BAD : percycle_row_is_disturbed(row) ? TONE_DOUBTFUL : TONE_NORMAL;
    }
    for (size_t i = 0; i < row->notes.count; i++)
        percycle_grid_add_footnote(&layout->grid, line, row->notes.items[i].text);
    for (size_t i = 0; i < row->events.count; i++)
        if (row->events.items[i].absent)
            percycle_grid_add_footnote(&layout->grid, line,
                                       percycle_arena_text(arena, "%s was not counted: %s", row->events.items[i].name,
                                                           row->events.items[i].absent));
    const char *usual_clock = result->context.clock, *clock = percycle_clock_names[row->clock];
    if (row->clock != ROW_CLOCK_NONE && row->kind != ROW_GPU && (!usual_clock || strcmp(usual_clock, clock) != 0))
        percycle_grid_add_footnote(&layout->grid, line, percycle_arena_text(arena, "this row's clock: %s", clock));
}

/* The CPU's rows come first, and then each device's. NULL is the CPU. */
static const char *device_of(const struct row *row) {
    const struct row *top = percycle_row_top(row);
    return top->kind != ROW_GPU || top->device || isnan(top->ns_per_call) ? top->device : "not recorded";
}

static bool is_on(const struct row *row, const char *device) {
    return device && device_of(row) ? strcmp(device, device_of(row)) == 0 : device == device_of(row);
}

static void draw_grid(struct page *page, const struct result *result, const struct tree *tree, const char *title,
                      const char *device) {
    struct layout layout = {
        .grid = {.page = page, .title = title},
        .events = percycle_event_columns(&page->arena, tree),
        .metrics = percycle_metric_columns(&page->arena, tree),
        .has_ranks = percycle_ranks_are_present(tree),
    };
    FOR_EACH_CHILD (row, &tree->root)
        layout.tree_cycles += row->kind == ROW_REGION && row->cycles > 0 ? row->cycles : 0;
    for (int column = 0; column < FIXED_COLUMNS; column++)
        percycle_grid_add_heading(&layout.grid, headings[column]);
    for (size_t i = 0; i < layout.events.count; i++)
        percycle_grid_add_heading(&layout.grid, percycle_arena_text(&page->arena, "%s/call", layout.events.items[i]));
    for (size_t i = 0; i < layout.metrics.count; i++)
        percycle_grid_add_heading(&layout.grid, layout.metrics.items[i]);
    FOR_EACH_ROW (row, tree)
        if (is_on(row, device))
            add_row(&layout, result, row);
    percycle_grid_draw(&layout.grid);
}

static void draw_tree(struct page *page, const struct result *result, const struct tree *tree, const char *title) {
    struct texts devices = {0};
    bool has_cpu_rows = false;
    FOR_EACH_CHILD (row, &tree->root) {
        has_cpu_rows |= !device_of(row);
        if (device_of(row))
            add_name(&page->arena, &devices, device_of(row));
    }
    if (has_cpu_rows)
        draw_grid(page, result, tree, title, NULL);
    else if (devices.count == 0)
        percycle_page_say(page, TONE_NORMAL, "Nothing was recorded.");
    for (size_t i = 0; i < devices.count; i++) {
        fputs(has_cpu_rows || i > 0 ? "\n" : "", page->stream);
        draw_grid(page, result, tree, percycle_arena_text(&page->arena, "Device: %s", devices.items[i]),
                  devices.items[i]);
    }
}

static void draw_trees(struct page *page, const struct result *result) {
    size_t threads = result->threads.count;
    if (percycle_ranks_are_present(&result->rows)) { /* a job may have thousands of threads */
        draw_tree(page, result, &result->rows, "All ranks");
        return;
    }
    if (threads < 2) {
        const char *name = threads ? result->threads.items[0]->name : "main";
        draw_tree(page, result, &result->rows,
                  strcmp(name, "main") == 0 ? NULL : percycle_arena_text(&page->arena, "Thread: %s", name));
        return;
    }
    for (size_t i = 0; i < threads; i++) {
        const struct tree *thread = result->threads.items[i];
        draw_tree(page, result, thread, percycle_arena_text(&page->arena, "Thread: %s", thread->name));
        fputc('\n', page->stream);
    }
    draw_tree(page, result, &result->rows, "All threads");
}

static void draw_clocks(struct page *page, const struct result *result) {
    struct arena *arena = &page->arena;
    bool has_nominal = false, is_all_gpu = result->rows.root.first_child != NULL;
    FOR_EACH_ROW (row, &result->rows) {
        has_nominal |= row->clock == ROW_CLOCK_GPU_NOMINAL;
        is_all_gpu &= row->kind == ROW_GPU || row->skipped || row->error;
    }
    if (has_nominal)
        percycle_page_say(
            page, TONE_FAINT,
            "nom.: nominal cycles are device time at the device's rated clock; its real clock may differ.");
    if (has_nominal && is_all_gpu)
        return;
    const char *clock = result->context.clock, *reason = result->context.clock_reason;
    double ghz = result->context.ghz;
    percycle_page_say(page, TONE_FAINT,
                      percycle_arena_text(arena, "%scycles: %s (%s)%s. `percycle machine` says more.",
                                          has_nominal ? "CPU " : "", clock ? clock : "as marked",
                                          reason ? reason : "no reason was recorded",
                                          ghz > 0 ? percycle_arena_text(arena, ", %.2f GHz", ghz) : ""));
}

static void explain_columns(struct page *page, const struct result *result) {
    bool has_team = false, has_guess = false;
    FOR_EACH_ROW (row, &result->rows) {
        has_team |= !isnan(row->team.threads);
        has_guess |= row->roofline.is_guess;
    }
    if (has_team)
        percycle_page_say(page, TONE_NORMAL,
                          "The Team columns are for all threads together. Rates per cycle are "
                          "per thread: work over the summed core cycles.");
    if (has_guess)
        percycle_page_say(page, TONE_NORMAL, "A bound with ? is a guess at the data's level or at the ops' type.");
    if (percycle_ranks_are_present(&result->rows))
        percycle_page_say(page, TONE_NORMAL,
                          "Min, Mean and Max are over the ranks that have the row; in ms, they are of a rank's total.");
}

static void draw_closing_lines(struct page *page, const struct result *result) {
    struct arena *arena = &page->arena;
    percycle_page_draw_footnotes(page);
    explain_columns(page, result);
    if (result->partial)
        percycle_page_say(page, TONE_BAD, "This result is partial: the run was interrupted.");
    for (size_t i = 0; i < result->notes.count; i++)
        percycle_page_say(page, TONE_DOUBTFUL, percycle_arena_text(arena, "note: %s", result->notes.items[i].text));
    for (size_t i = 0; i < result->dropped.count; i++)
        percycle_page_say(
            page, TONE_DOUBTFUL,
            percycle_arena_text(arena, "%s: %.0f", result->dropped.items[i].name, result->dropped.items[i].value));
    draw_clocks(page, result);
}

bool percycle_write_table(FILE *stream, const struct result *result, enum grid_style style) {
    struct page page = {.stream = stream, .style = style};
    draw_trees(&page, result);
    draw_closing_lines(&page, result);
    return percycle_page_finish(&page);
}
