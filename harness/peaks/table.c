#include "harness/peaks/peaks.h"

#include "base/json.h"

#include <math.h>

static void draw_ops(struct page *page, const char *title, struct json_object *ceilings) {
    struct grid grid = {page, .title = title};
    percycle_grid_add_heading(&grid, "Ops/cycle");
    percycle_grid_add_heading(&grid, "Gop/s");
    struct json_object *types = percycle_json_member(ceilings, "ops_per_cycle", json_type_object);
    if (!types)
        return;
    json_object_object_foreach(types, type, value) {
        struct grid_line *line = percycle_grid_add_line(&grid, type);
        double ops = percycle_json_as_number(value);
        if (!line)
            return;
        line->cells[0] = percycle_number_cell(&page->arena, ops);
        line->cells[1] = percycle_number_cell(&page->arena, ops * percycle_json_number(ceilings, "ghz"));
    }
    percycle_grid_draw(&grid);
}

static void draw_levels(struct page *page, const struct json_object *ceilings) {
    static const char *const headings[] = {"KiB",       "Reads/cycle",    "Writes/cycle", "Both/cycle",
                                           "Both GB/s", "Latency cycles", "Latency ns"};
    enum { COLUMNS = sizeof headings / sizeof *headings };
    struct grid grid = {.page = page};
    for (size_t i = 0; i < COLUMNS; i++)
        percycle_grid_add_heading(&grid, headings[i]);
    const struct json_object *levels = json_object_object_get(ceilings, "levels");
    double ghz = percycle_json_number(ceilings, "ghz");
    for (size_t i = 0; i < percycle_json_length(levels); i++) {
        const struct json_object *level = json_object_array_get_idx(levels, i);
        double bytes = percycle_json_number(level, "bytes"), both = percycle_json_number(level, "bytes_per_cycle");
        double latency = percycle_json_number(level, "latency_cycles");
        const double figures[COLUMNS - 1] = {percycle_json_number(level, "read"),
                                             percycle_json_number(level, "write"),
                                             both,
                                             both * ghz,
                                             latency,
                                             latency / ghz};
        struct grid_line *line = percycle_grid_add_line(&grid, percycle_json_text(level, "name"));
        if (!line)
            return;
        line->cells[0] = isnan(bytes) ? NULL : percycle_arena_text(&page->arena, "%.0f", bytes / 1024);
        for (size_t column = 1; column < COLUMNS; column++)
            line->cells[column] = percycle_number_cell(&page->arena, figures[column - 1]);
    }
    percycle_grid_draw(&grid);
}

static void draw_ceilings(struct page *page, const char *team, struct json_object *ceilings) {
    double ghz = percycle_json_number(ceilings, "ghz");
    fputc('\n', page->stream);
    draw_ops(page, isnan(ghz) ? team : percycle_arena_text(&page->arena, "%s, at %.2f GHz", team, ghz), ceilings);
    fputc('\n', page->stream);
    draw_levels(page, ceilings);
}

bool percycle_peaks_write(FILE *stream, const struct result *result, enum grid_style style) {
    struct page page = {.stream = stream, .style = style};
    const struct json_object *peaks = json_object_object_get(result->context, "peaks");
    struct json_object *all = json_object_object_get(peaks, "all");
    double cores = percycle_json_number(all, "threads");
    draw_ceilings(&page, "One core", json_object_object_get(peaks, "one"));
    if (cores > 1)
        draw_ceilings(&page, percycle_arena_text(&page.arena, "All %.0f cores together", cores), all);
    fputc('\n', stream);
    percycle_page_say(&page, TONE_FAINT,
                      "Reads and writes are in bytes. Both: the most read plus written by any one kernel.");
    for (size_t i = 0; i < result->notes.count; i++)
        percycle_page_say(&page, TONE_DOUBTFUL, result->notes.items[i]);
    FOR_EACH_CHILD (row, &result->rows.root)
        if (row->error)
            percycle_page_say(&page, TONE_BAD, percycle_arena_text(&page.arena, "%s failed: %s", row->id, row->error));
    if (result->partial)
        percycle_page_say(&page, TONE_BAD, "interrupted: ceilings may be missing, or read low");
    return percycle_page_finish(&page);
}
