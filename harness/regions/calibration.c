#include "harness/regions/calibration.h"

#include "counters/estimate.h"
#include "counters/tick_rate.h"
#include "harness/regions/frames.h"
#include "harness/regions/registry.h"
#include "harness/regions/slow_path.h"
#include "harness/regions/timing.h"

#include <math.h>
#include <string.h>

#define SHORTEST_INTERVAL_NS 10e6
#define LONGEST_INTERVAL_NS 1e9
#define LARGEST_SHARE_OF_TIME 0.003
#define NEW_SAMPLE_WEIGHT 0.25

enum { TRIALS = 3 };

void percycle_calibration_measure_speed(struct table *table, uint64_t now) {
    if (table->uses_pmu)
        return;
    double speed = ldexp(percycle_cycles_per_tick(), -SUBTICK_BITS);
    /* Each moment gets the speed measured nearest to it. Calls that ended before the calibration was due have used the
     * old speed already, and their parents must agree with them. */
    uint64_t change = table->last_calibration + (now - table->last_calibration) / 2;
    change = change < table->calibration_due ? table->calibration_due : change;
    for (struct node *node = table->current; node->parent; node = node->parent) {
        int64_t before_change = percycle_timing_elapsed(table, node, change);
        if (node->start > START_CHANGING && before_change > 0)
            node->carried_cycles += (double)before_change * (table->speed - speed);
    }
    if (table->buffer)
        percycle_frame_change_speed(table->buffer, change, table->speed - speed);
    table->speed = speed;
}

/* Measure 0 is time, and the rest are the counters. */
struct trial {
    struct costs costs[1 + TABLE_COUNTERS];
};

static double measure_of(const struct node *node, size_t measure) {
    if (measure == 0)
        return node->subticks + (double)node->fast.subticks;
    return node->counter_sums[measure - 1].lost_ns ? NAN : node->counter_sums[measure - 1].sum;
}

static struct node *clear_for_trial(struct table *table, size_t index) {
    struct node *node = &table->nodes[index];
    percycle_node_clear(table, node);
    node->token = (node->token & ~(uint64_t)TOKEN_DEPTH) | 1; /* an earlier trial may have been abandoned */
    node->fast = (struct fast_calls){.until = UINT64_MAX, .range = UINT64_MAX};
    return node;
}

/* Returns false if another thread turned capture off or reset meanwhile. */
static bool run_trial(struct table *table, struct trial *trial) {
    const struct region_hooks *hooks = percycle_registry_hooks();
    const struct node *parent = clear_for_trial(table, TRIAL_PARENT_NODE);
    const struct node *child = clear_for_trial(table, TRIAL_CHILD_NODE);
    hooks->run_side_by_side();
    bool is_whole = child->calls == TRIAL_CALLS;
    for (size_t i = 0; i <= table->counter_count; i++) {
        trial->costs[i].inner = measure_of(child, i) / TRIAL_CALLS;
        trial->costs[i].outer = (measure_of(parent, i) - trial->costs[i].inner) / TRIAL_CALLS;
    }
    clear_for_trial(table, TRIAL_CHILD_NODE);
    hooks->run_recursively();
    for (size_t i = 0; i <= table->counter_count; i++)
        trial->costs[i].nested = (measure_of(child, i) - trial->costs[i].inner) / TRIAL_CALLS;
    return is_whole && child->calls == TRIAL_CALLS + 1;
}

/* The median drops a trial that was cold or interrupted, and a running mean then follows the typical cost. A leap that
 * all three show is real: reads have turned into system calls. A trial is NaN if its counter was off the PMU. */
static void update_cost(double *cost, double a, double b, double c, bool has_old) {
    if (isnan(a + b + c))
        return;
    double sample = fmax(fmax(fmin(a, b), fmin(fmax(a, b), c)), 0);
    bool has_jumped = !has_old || fmin(fmin(a, b), c) > 3 * *cost;
    *cost = has_jumped ? sample : *cost + NEW_SAMPLE_WEIGHT * (fmin(sample, 2 * *cost + 1) - *cost);
}

static void adopt(struct table *table, const struct trial trials[static TRIALS]) {
    for (size_t i = 0; i <= table->counter_count; i++) {
        struct costs *costs = i == 0 ? &table->time_costs : &table->counter_costs[i - 1];
        const struct costs *a = &trials[0].costs[i], *b = &trials[1].costs[i], *c = &trials[2].costs[i];
        update_cost(&costs->inner, a->inner, b->inner, c->inner, table->has_costs);
        update_cost(&costs->outer, a->outer, b->outer, c->outer, table->has_costs);
        update_cost(&costs->nested, a->nested, b->nested, c->nested, table->has_costs);
    }
    table->has_costs = true;
}

/* The trials overwrite these fields of the table. */
struct saved_state {
    struct table *table;
    struct node *current;
    struct costs time_costs, counter_costs[TABLE_COUNTERS];
    struct buffer_mark buffer;
};

static void restore_state(const struct saved_state *saved) {
    struct table *table = saved->table;
    table->current = saved->current;
    table->time_costs = saved->time_costs;
    memcpy(table->counter_costs, saved->counter_costs, table->counter_count * sizeof *table->counter_costs);
}

static void round_costs(struct table *table) {
    table->inner = (uint64_t)llround(table->time_costs.inner);
    table->outer = (uint64_t)llround(table->time_costs.outer);
}

static void abandon_trials(void *state) {
    struct saved_state *saved = state;
    restore_state(saved);
    round_costs(saved->table);
    if (saved->table->buffer)
        percycle_frame_rewind(&saved->buffer);
    saved->table->calibration_due = saved->table->last_calibration;
}

/* With every cost at 0 the trials read raw figures, and add no overhead. The caller subtracts their time. */
static bool run_trials(struct table *table, struct trial trials[static TRIALS]) {
    memset(table->counter_costs, 0, table->counter_count * sizeof *table->counter_costs);
    table->time_costs = (struct costs){0};
    table->inner = table->outer = 0;
    table->current = &table->nodes[TRIAL_ROOT_NODE];

    /* The first time, the processor's predictors have yet to learn this code. */
    for (int warm_up = 0; !table->has_costs && warm_up < TRIALS; warm_up++)
        run_trial(table, &trials[0]);
    bool is_whole = true;
    for (int i = 0; i < TRIALS; i++)
        is_whole &= run_trial(table, &trials[i]);
    return is_whole;
}

void percycle_calibration_measure_costs(struct table *table, uint64_t began) {
    struct saved_state saved = {.table = table, .current = table->current, .time_costs = table->time_costs};
    memcpy(saved.counter_costs, table->counter_costs, table->counter_count * sizeof *table->counter_costs);
    if (table->buffer)
        saved.buffer = percycle_frame_mark(table->buffer);
    struct guard guard;
    percycle_guard_push(&guard, abandon_trials, &saved);

    struct trial trials[TRIALS];
    table->calibration_due = UINT64_MAX;
    bool is_whole = run_trials(table, trials);
    restore_state(&saved);
    if (is_whole)
        adopt(table, trials);
    round_costs(table);

    table->last_calibration = percycle_ticks();
    double affordable_ns = (double)(table->last_calibration - began) / percycle_ticks_per_ns() / LARGEST_SHARE_OF_TIME;
    double interval_ns = fmin(fmax(affordable_ns, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS);
    table->calibration_due =
        table->last_calibration + (table->has_costs ? (uint64_t)(interval_ns * percycle_ticks_per_ns()) : 0);
    percycle_guard_pop(&guard);
}

bool percycle_calibration_is_trial(const struct table *table, const char *label) {
    return table->calibration_due == UINT64_MAX &&
           (!strcmp(label, TRIAL_PARENT_LABEL) || !strcmp(label, TRIAL_CHILD_LABEL));
}
