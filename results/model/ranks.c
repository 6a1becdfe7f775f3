#include "results/model/ranks.h"

#include "results/model/derived.h"

#include <math.h>
#include <stdlib.h>

const char *const percycle_statistic_names[STATISTICS] = {"min", "mean", "max"};
const char *const percycle_rank_figure_names[RANK_FIGURES] = {"cycles_per_call", "ns_per_call", "cycles", "ns"};

static bool has_totals(const struct row *row) {
    return percycle_row_holds_means(percycle_row_top(row));
}

static double figure_of(const struct row *row, const struct rank_entry *entry, enum rank_figure figure) {
    double per_call =
        figure == RANK_CYCLES_PER_CALL || figure == RANK_CYCLES ? entry->cycles_per_call : entry->ns_per_call;
    return figure < RANK_CYCLES ? per_call : has_totals(row) ? per_call * entry->calls / entry->runs : NAN;
}

struct rank_summary percycle_ranks_summarise(const struct row *row) {
    struct rank_summary summary = {.slowest = NAN};
    for (enum rank_figure figure = 0; figure < RANK_FIGURES; figure++) {
        double least = INFINITY, most = -INFINITY, sum = 0, slowest = NAN;
        for (size_t i = 0; i < row->ranks.count; i++) {
            double value = figure_of(row, &row->ranks.items[i], figure);
            slowest = value > most ? row->ranks.items[i].rank : slowest;
            least = fmin(least, value);
            most = fmax(most, value);
            sum += value;
        }
        bool is_known = row->ranks.count > 0 && !isnan(sum);
        summary.figures[STATISTIC_MIN][figure] = is_known ? least : NAN;
        summary.figures[STATISTIC_MEAN][figure] = is_known ? sum / (double)row->ranks.count : NAN;
        summary.figures[STATISTIC_MAX][figure] = is_known ? most : NAN;
        summary.slowest = is_known ? slowest : summary.slowest; /* the later figures are the more telling */
    }
    return summary;
}

bool percycle_ranks_are_present(const struct tree *tree) {
    FOR_EACH_ROW (row, tree)
        if (row->ranks.count > 0 && row->ranks.items[row->ranks.count - 1].rank > 0)
            return true;
    return false;
}

void percycle_ranks_enter_own(struct result *result) {
    double rank = result->context.rank, count = result->context.rank_count;
    if (!(rank >= 0))
        return;
    FOR_EACH_ROW (row, &result->rows) {
        if (row->error && count > 1)
            row->error = percycle_arena_text(&result->arena, "rank %.0f: %s", rank, row->error);
        if (percycle_row_has_figures(row) && row->ranks.count == 0)
            ARENA_APPEND(&result->arena, row->ranks,
                         (struct rank_entry){rank, 1, row->calls.known ? (double)row->calls.value : NAN,
                                             row->cycles_per_call, row->ns_per_call});
    }
}

static int compare_ranks(const void *left, const void *right) {
    double a = ((const struct rank_entry *)left)->rank, b = ((const struct rank_entry *)right)->rank;
    return (a > b) - (a < b);
}

static void add_runs(struct rank_entry *into, const struct rank_entry *from, bool by_calls) {
    double weight = by_calls ? from->calls / (into->calls + from->calls) : from->runs / (into->runs + from->runs);
    into->cycles_per_call += (from->cycles_per_call - into->cycles_per_call) * weight;
    into->ns_per_call += (from->ns_per_call - into->ns_per_call) * weight;
    into->calls += from->calls;
    into->runs += from->runs;
}

void percycle_ranks_fold(struct row *row) {
    struct rank_entry *entries = row->ranks.items;
    if (row->ranks.count < 2)
        return;
    qsort(entries, row->ranks.count, sizeof *entries, compare_ranks);
    size_t last = 0;
    for (size_t i = 1; i < row->ranks.count; i++) {
        if (entries[i].rank == entries[last].rank)
            add_runs(&entries[last], &entries[i], has_totals(row));
        else
            entries[++last] = entries[i];
    }
    row->ranks.count = last + 1;
}
