/* A comparison for a reviewer to read. */
#include "base/text.h"
#include "results/formats/comparison/formats.h"

#include <math.h>

enum column { OLD, NEW, UNIT, CHANGE, INTERVAL, VERDICT, COLUMNS };

const char *percycle_change_text(struct arena *arena, double ratio) {
    if (isnan(ratio))
        return NULL;
    if (ratio >= 2)
        return percycle_arena_text(arena, "×%.3g", ratio);
    return percycle_arena_text(arena, "%+.1f%%", fabs(ratio - 1) < 0.0005 ? 0 : 100 * (ratio - 1));
}

const char *percycle_summary_text(struct arena *arena, const struct comparison *comparison) {
    const char *counts = "";
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
        size_t count = percycle_comparison_count(comparison, verdict);
        if (count > 0)
            counts = percycle_arena_text(arena, "%s%s%zu %s", counts, counts[0] ? ", " : "", count,
                                         percycle_verdict_names[verdict]);
    }
    const char *mean = percycle_change_text(arena, percycle_comparison_mean_ratio(comparison));
    return percycle_arena_text(arena, "%s at a threshold of %g%%%s%s%s.", counts[0] ? counts : "No rows",
                               100 * comparison->threshold, mean ? "; geometric mean " : "", mean ? mean : "",
                               mean ? " over the matched rows" : "");
}

static const char *remark_on(struct arena *arena, const struct change *change) {
    if (change->reason)
        return change->reason;
    if (change->verdict == VERDICT_CHANGED)
        return isnan(change->work_ratio)
                   ? "the declared work differs"
                   : percycle_arena_text(arena, "work per call %s", percycle_change_text(arena, change->work_ratio));
    if (!change->child || change->verdict == VERDICT_SAME)
        return NULL;
    char old[PERCYCLE_NUMBER_SIZE], new[PERCYCLE_NUMBER_SIZE];
    return percycle_arena_text(arena, "moved most: %s, %s to %s cycles", change->child,
                               percycle_short_number(old, change->child_old),
                               percycle_short_number(new, change->child_new));
}

static void add_line(struct grid *grid, const struct change *change) {
    static const enum tone tones[VERDICTS] = {TONE_BAD,  TONE_BAD,    TONE_BAD,   TONE_DOUBTFUL, TONE_DOUBTFUL,
                                              TONE_GOOD, TONE_NORMAL, TONE_FAINT, TONE_FAINT};
    struct arena *arena = &grid->page->arena;
    struct grid_line *line = percycle_grid_add_line(grid, change->id);
    if (!line)
        return;
    line->cells[OLD] = percycle_number_cell(arena, change->old_value);
    line->cells[NEW] = percycle_number_cell(arena, change->new_value);
    line->cells[UNIT] = line->cells[OLD] || line->cells[NEW] ? percycle_metric_names[change->metric] : NULL;
    line->cells[CHANGE] = percycle_change_text(arena, change->ratio);
    if (!isnan(change->interval.low))
        line->cells[INTERVAL] =
            percycle_arena_text(arena, "%s to %s", percycle_change_text(arena, change->interval.low),
                                percycle_change_text(arena, change->interval.high));
    line->cells[VERDICT] = percycle_verdict_names[change->verdict];
    line->remark = remark_on(arena, change);
    line->tone = tones[change->verdict];
    for (size_t i = 0; i < change->notes.count; i++)
        percycle_grid_add_footnote(grid, line, change->notes.items[i].text);
}

static void say_clock(struct page *page, const struct comparison *comparison) {
    bool shows_cycles = false;
    for (size_t i = 0; i < comparison->changes.count; i++)
        shows_cycles |= comparison->changes.items[i].metric == METRIC_CYCLES;
    const char *clock = comparison->context.clock;
    const char *reason = comparison->context.clock_reason;
    if (shows_cycles && clock)
        percycle_page_say(
            page, TONE_FAINT,
            percycle_arena_text(&page->arena, "cycles: %s (%s).", clock, reason ? reason : "no reason was recorded"));
}

bool percycle_write_comparison_table(FILE *stream, const struct comparison *comparison, enum grid_style style) {
    static const char *const headings[COLUMNS] = {"Old", "New", "Unit", "Change", "Interval", "Verdict"};
    struct page page = {.stream = stream, .style = style};
    struct grid grid = {.page = &page};
    for (int column = 0; column < COLUMNS; column++)
        percycle_grid_add_heading(&grid, headings[column]);
    bool fails = false;
    for (size_t i = 0; i < comparison->changes.count; i++) {
        add_line(&grid, &comparison->changes.items[i]);
        fails |= percycle_change_fails_gate(comparison, &comparison->changes.items[i]);
    }

    /* A pull request is read from the top, and a terminal from the bottom. */
    const char *summary = percycle_summary_text(&page.arena, comparison);
    if (style == GRID_MARKDOWN)
        fprintf(stream, "**%s**\n\n", summary);
    percycle_grid_draw(&grid);
    percycle_page_draw_footnotes(&page);
    const struct notes *notes = &comparison->store->notes;
    for (size_t i = 0; i < notes->count; i++)
        percycle_page_say(&page, TONE_DOUBTFUL, percycle_arena_text(&page.arena, "note: %s", notes->items[i].text));
    if (comparison->store->partial)
        percycle_page_say(&page, TONE_BAD, "This comparison is partial: the run was interrupted.");
    say_clock(&page, comparison);
    if (style != GRID_MARKDOWN)
        percycle_page_say(&page, fails ? TONE_BAD : TONE_GOOD, summary);
    return percycle_page_finish(&page);
}
