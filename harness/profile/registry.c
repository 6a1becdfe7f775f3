#include "harness/profile/registry.h"

#include "harness/profile/mishaps.h"
#include "harness/profile/observe.h"
#include "harness/profile/report.h"
#include "harness/profile/rows.h"
#include "harness/profile/setup.h"
#include "harness/profile/timing.h"
#include "harness/profile/upkeep.h"
#include "harness/trace/calls.h"
#include "harness/trace/trace.h"
#include "results/merge.h"

#include <errno.h>
#include <percycle.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Threads that end after this many share one tree, so that memory does not grow with them. */
enum { ENDED_THREADS_LISTED = 256 };

uint64_t percycle_control;
static struct node no_node;
struct table percycle_no_table = {.current = &no_node, .control = UINT64_MAX};
PERCYCLE_THREAD_LOCAL struct table *percycle_own_table = &percycle_no_table;
bool percycle_saw_muted_region;

static PERCYCLE_THREAD_LOCAL volatile bool is_inside;

static struct {
    pthread_mutex_t lock;
    pthread_key_t exit_key;
    bool has_exit_key, is_forked_child;
    struct table *live; /* in order of birth */
    struct result *ended;
    uint64_t tables_made, tables_before_fork, threads_numbered;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool percycle_enter(struct visit *visit) {
    if (is_inside)
        return false;
    is_inside = true;
    visit->saved_errno = errno;
    feholdexcept(&visit->floating_point);
    fesetround(FE_TONEAREST);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit->cancel_state);
    return true;
}

void percycle_leave(const struct visit *visit) {
    pthread_setcancelstate(visit->cancel_state, NULL);
    fesetenv(&visit->floating_point);
    errno = visit->saved_errno;
    is_inside = false;
}

static uint64_t resets_so_far(void) {
    return __atomic_load_n(&percycle_control, __ATOMIC_RELAXED) & ~(uint64_t)CONTROL_CAPTURE_OFF;
}

/* The caller holds the lock. */
static void catch_up(struct table *table) {
    if (table->control != resets_so_far())
        percycle_apply_reset(table);
    table->control = resets_so_far();
}

static void open_counters(struct table *table, const struct setup *setup) {
    if (setup->clock.uses_pmu)
        table->open_errors[0] = percycle_counter_open(&table->counters[0], &percycle_cycles_event, COUNTER_PINNED);
    table->uses_pmu = table->counters[0].source != COUNTER_CLOSED;
    bool take_turns = false;
    for (size_t i = 1; i < table->counter_count; i++) {
        if (setup->events[i - 1].is_usable)
            table->open_errors[i] =
                percycle_counter_open(&table->counters[i], &setup->settings.events.events[i - 1], 0);
    }
    /* If one event is waiting for the PMU, all will take turns, and they need true times from the start. */
    for (size_t i = 1; i < table->counter_count; i++)
        if (table->counters[i].source)
            take_turns |= (percycle_counter_read(&table->counters[i]), table->counters[i].takes_turns);
    for (size_t i = 1; i < table->counter_count; i++)
        table->counters[i].takes_turns = take_turns && table->counters[i].source &&
                                         percycle_event_is_hardware(&setup->settings.events.events[i - 1]);
}

static void enlist(struct table *table) {
    pthread_mutex_lock(&registry.lock);
    if (syscall(SYS_gettid) == getpid())
        snprintf(table->name, sizeof table->name, "main");
    else
        snprintf(table->name, sizeof table->name, "thread %llu", (unsigned long long)++registry.threads_numbered);
    table->control = resets_so_far();
    struct table **link = &registry.live;
    while (*link)
        link = &(*link)->next;
    *link = table;
    pthread_mutex_unlock(&registry.lock);
}

static void watch_process(void);

static struct table *make_table(void) {
    watch_process();
    const struct setup *setup = percycle_setup();
    size_t events = setup->settings.events.count;
    struct table *table = percycle_table_new(__atomic_add_fetch(&registry.tables_made, 1, __ATOMIC_RELAXED),
                                             setup->settings.fenced, setup->clock.uses_pmu || events ? 1 + events : 0);
    if (!table)
        return NULL;
    open_counters(table, setup);
    percycle_retune(table, 0);
    enlist(table);
    percycle_trace_table(table);
    if (registry.has_exit_key)
        pthread_setspecific(registry.exit_key, table);
    percycle_own_table = table;
    return table;
}

struct table *percycle_ready_table(void) {
    struct table *table = percycle_own_table == &percycle_no_table ? make_table() : percycle_own_table;
    if (table && table->control != resets_so_far()) {
        pthread_mutex_lock(&registry.lock);
        catch_up(table);
        pthread_mutex_unlock(&registry.lock);
    }
    return table;
}

void percycle_close_own_regions(void) {
    if (percycle_own_table == &percycle_no_table)
        return;
    struct table *table = percycle_ready_table();
    struct instant now;
    percycle_read_instant(table, &now);
    if (table->current->parent && now.ticks >= table->upkeep_due)
        percycle_retune(table, now.ticks);
    struct call_end end;
    percycle_note_call_end(table, &now, &end);
    while (table->current->parent)
        percycle_abandon_current(table, &now);
    if (table->lane)
        percycle_record_calls(table->lane, 0, &end);
}

/* The caller holds the lock. */
static void keep_ended_thread(struct table *table) {
    if (!registry.ended)
        registry.ended = percycle_result_new();
    struct result *ended = registry.ended;
    if (!ended || table->control != resets_so_far() || !percycle_table_has_rows(table))
        return;
    struct tree *tree =
        ended->threads.count > ENDED_THREADS_LISTED
            ? ended->threads.items[ENDED_THREADS_LISTED]
            : percycle_result_add_thread(ended, ended->threads.count == ENDED_THREADS_LISTED ? "(other threads)"
                                                                                             : table->name);
    if (!tree)
        return;
    percycle_count_dropped(ended, "threads folded into (other threads)", ended->threads.count > ENDED_THREADS_LISTED);
    percycle_table_to_rows(table, ended, tree);
}

static void on_thread_exit(void *value) {
    struct table *table = value;
    struct visit visit;
    if (table != percycle_own_table || !percycle_enter(&visit))
        return;
    percycle_close_own_regions();
    percycle_own_table = &percycle_no_table;

    pthread_mutex_lock(&registry.lock);
    struct table **link = &registry.live;
    while (*link != table)
        link = &(*link)->next;
    *link = table->next;
    keep_ended_thread(table);
    /* Under the lock, so that a child forked meanwhile inherits no descriptor that it does not know of. */
    for (size_t i = 0; i < table->counter_count; i++)
        percycle_counter_close(&table->counters[i]);
    pthread_mutex_unlock(&registry.lock);
    if (table->lane)
        percycle_trace_retire(table);
    else
        percycle_table_free(table);
    percycle_leave(&visit);
}

static PERCYCLE_THREAD_LOCAL bool holds_lock_for_fork;

static void before_fork(void) {
    holds_lock_for_fork = !is_inside;
    if (!holds_lock_for_fork)
        return;
    is_inside = true;
    pthread_mutex_lock(&registry.lock);
}

static void after_fork(void) {
    if (!holds_lock_for_fork)
        return;
    pthread_mutex_unlock(&registry.lock);
    is_inside = false;
}

/* The tables stay mapped, and are never touched again: a signal handler may have forked from inside one. */
static void after_fork_in_child(void) {
    int saved_errno = errno;
    for (struct table *table = registry.live; table; table = table->next)
        for (size_t i = 0; i < table->counter_count; i++)
            percycle_counter_disown(&table->counters[i]);
    registry.live = NULL;
    percycle_result_free(holds_lock_for_fork ? registry.ended : NULL);
    registry.ended = NULL;
    registry.is_forked_child = true;
    registry.tables_before_fork = registry.tables_made;
    registry.threads_numbered = 0;
    percycle_forget_mishaps();
    percycle_trace_forget_parent();
    percycle_own_table = &percycle_no_table;
    after_fork();
    errno = saved_errno;
}

static void install_watchers(void) {
    registry.has_exit_key = pthread_key_create(&registry.exit_key, on_thread_exit) == 0;
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

/* At load, to see a fork that comes before the first region; and on first use, which an earlier constructor may be. */
__attribute__((constructor)) static void watch_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_watchers);
}

/* Before the report, which counts what the trace has lost. */
static void end_trace(void) {
    struct visit visit;
    bool has_entered = percycle_enter(&visit);
    if (has_entered && percycle_own_table->lane)
        percycle_close_own_regions();
    percycle_trace_end();
    if (has_entered)
        percycle_leave(&visit);
}

/* The lowest priority runs after the program's atexit functions and destructors, and so after their regions. */
__attribute__((destructor(101))) static void on_unload(void) {
    /* A signal handler may have called exit() in the middle of the upkeep, which holds no lock and will never resume.
     */
    if (is_inside && percycle_own_table->is_in_upkeep)
        is_inside = false;
    end_trace();
    percycle_report_at_exit();
    /* A plug-in that holds the static library may be unloaded while its threads live on. */
    if (registry.has_exit_key)
        pthread_key_delete(registry.exit_key);
}

bool percycle_is_forked_child(void) {
    return registry.is_forked_child;
}

bool percycle_is_parents_token(uint64_t token) {
    return token >> 48 > 0 && token >> 48 <= registry.tables_before_fork;
}

void percycle_collect_threads(struct result *result) {
    pthread_mutex_lock(&registry.lock);
    for (struct table *table = registry.live; table; table = table->next) {
        /* A table that has yet to act on a reset holds nothing that came after it. */
        bool has_rows = table->control == resets_so_far() && percycle_table_has_rows(table);
        struct tree *tree = has_rows ? percycle_result_add_thread(result, table->name) : NULL;
        if (tree)
            percycle_table_to_rows(table, result, tree);
    }
    if (registry.ended)
        percycle_merge_result(result, registry.ended, "");
    pthread_mutex_unlock(&registry.lock);
}

void percycle_capture(int on) {
    if (on)
        __atomic_and_fetch(&percycle_control, ~(uint64_t)CONTROL_CAPTURE_OFF, __ATOMIC_RELAXED);
    else
        __atomic_or_fetch(&percycle_control, CONTROL_CAPTURE_OFF, __ATOMIC_RELAXED);
}

void percycle_reset(void) {
    struct visit visit;
    if (!percycle_enter(&visit))
        return;
    pthread_mutex_lock(&registry.lock);
    percycle_result_free(registry.ended);
    registry.ended = NULL;
    percycle_forget_mishaps();
    /* Each thread clears its own table when it next begins or ends a region. */
    for (struct table *table = registry.live; table; table = table->next)
        percycle_observe_instant(table, &table->last_reset);
    __atomic_add_fetch(&percycle_control, CONTROL_RESET_STEP, __ATOMIC_RELAXED);
    if (percycle_own_table != &percycle_no_table)
        catch_up(percycle_own_table);
    pthread_mutex_unlock(&registry.lock);
    percycle_leave(&visit);
}

void percycle_thread_name(const char *name) {
    struct visit visit;
    if (!name || !percycle_enter(&visit))
        return;
    struct table *table = percycle_ready_table();
    pthread_mutex_lock(&registry.lock);
    if (table)
        snprintf(table->name, sizeof table->name, "%s", name);
    pthread_mutex_unlock(&registry.lock);
    if (table && table->lane)
        percycle_trace_rename(table);
    percycle_leave(&visit);
}
