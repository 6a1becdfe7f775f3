#include "results/model/ranks.h"

#include "results/model/derived.h"

#include <math.h>
#include <stdlib.h>

static bool has_totals(const struct row *row) {
    return percycle_row_holds_means(percycle_row_top(row));
}

static double figure_of(const struct row *row, const struct rank_entry *entry, enum rank_figure figure) {
    double per_call =
        figure == RANK_CYCLES_PER_CALL || figure == RANK_CYCLES ? entry->cycles_per_call : entry->ns_per_call;
    return figure < RANK_CYCLES ? per_call : has_totals(row) ? per_call * entry->calls / entry->runs : NAN;
}

double percycle_ranks_statistic(const struct row *row, enum statistic statistic, enum rank_figure figure) {
    double least = INFINITY, most = -INFINITY, sum = 0;
    for (size_t i = 0; i < row->ranks.count; i++) {
        double value = figure_of(row, &row->ranks.items[i], figure);
        least = fmin(least, value);
        most = fmax(most, value);
        sum += value;
    }
    if (row->ranks.count == 0 || isnan(sum))
        return NAN;
    return statistic == STATISTIC_MIN ? least : statistic == STATISTIC_MAX ? most : sum / (double)row->ranks.count;
}

double percycle_ranks_slowest(const struct row *row) {
    /* The later figures say more, so the last that is known decides. */
    for (int figure = RANK_FIGURES - 1; figure >= 0; figure--) {
        double most = percycle_ranks_statistic(row, STATISTIC_MAX, figure);
        for (size_t i = 0; !isnan(most) && i < row->ranks.count; i++)
            if (figure_of(row, &row->ranks.items[i], figure) >= most)
                return row->ranks.items[i].rank;
    }
    return NAN;
}

bool percycle_ranks_go_beyond_first(const struct row *row) {
    return row->ranks.count > 0 && row->ranks.items[row->ranks.count - 1].rank > 0;
}

bool percycle_ranks_are_present(const struct tree *tree) {
    FOR_EACH_ROW (row, tree)
        if (percycle_ranks_go_beyond_first(row))
            return true;
    return false;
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
