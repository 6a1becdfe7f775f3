#include "harness/gpu/totals.h"

#include "harness/gpu/lock.h"
#include "harness/regions/registry.h"
#include "harness/runtime/setup.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LABELS = 4096 };
#define OTHER_LABELS "(other GPU labels)"

/* One label on one device. */
struct sums {
    const struct ledger_device *device;
    uint64_t calls, ns, shortest_ns, longest_ns;
    uint64_t queued_calls, queue_ns;
    uint64_t work[WORK_FIELDS];
    bool is_negative[WORK_FIELDS], has_overflowed[WORK_FIELDS];
    struct sums *next;
};

struct account {
    const char *label;
    uint64_t outstanding, failures;
    char *first_cause;
    struct sums *sums;
    struct account *next;
};

/* Accounts are never freed, since a ticket may be closed at any time. */
static struct {
    void *by_label;
    struct account *first, *last;
    size_t count;
    uint64_t resets, folded, lost;
} ledger;

static void forget_in_child(void) {
    memset(&ledger, 0, sizeof ledger);
}

static void set_up(void) {
    struct visit visit;
    bool has_entered = percycle_enter(&visit);
    percycle_setup(); /* which arranges the report at exit */
    pthread_atfork(NULL, NULL, forget_in_child);
    if (has_entered)
        percycle_leave(&visit);
}

/* Takes the lock, and acts on any percycle_reset() since it was last held. */
static void lock(void) {
    percycle_gpu_lock();
    uint64_t resets = __atomic_load_n(&percycle_control, __ATOMIC_RELAXED) / CONTROL_RESET_STEP;
    if (resets == ledger.resets)
        return;
    ledger.resets = resets;
    ledger.folded = ledger.lost = 0;
    for (struct account *account = ledger.first; account; account = account->next) {
        free(account->first_cause);
        account->first_cause = NULL;
        account->outstanding = account->failures = 0;
        for (struct sums *sums = account->sums; sums; sums = sums->next)
            *sums = (struct sums){sums->device, .next = sums->next};
    }
}

static int compare_labels(const void *left, const void *right) {
    return strcmp(((const struct account *)left)->label, ((const struct account *)right)->label);
}

static struct account *find_account(const char *label) {
    struct account **found = tfind(&(struct account){.label = label}, &ledger.by_label, compare_labels);
    return found ? *found : NULL;
}

static struct account *add_account(const char *label) {
    size_t size = strlen(label) + 1;
    struct account *account = calloc(1, sizeof *account + size);
    if (!account)
        return NULL;
    account->label = memcpy(account + 1, label, size);
    if (!tsearch(account, &ledger.by_label, compare_labels)) {
        free(account);
        return NULL;
    }
    *(ledger.last ? &ledger.last->next : &ledger.first) = account;
    ledger.last = account;
    ledger.count++;
    return account;
}

bool percycle_ledger_open(const char *label, struct ticket *ticket) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (__atomic_load_n(&percycle_control, __ATOMIC_RELAXED) & CONTROL_CAPTURE_OFF)
        return false;
    pthread_once(&once, set_up);
    lock();
    label = label ? label : "(null)";
    struct account *account = find_account(label);
    if (!account && ledger.count >= MOST_LABELS) {
        ledger.folded++;
        label = OTHER_LABELS;
        account = find_account(label);
    }
    account = account ? account : add_account(label);
    ++*(account ? &account->outstanding : &ledger.lost);
    *ticket = (struct ticket){account, ledger.resets};
    percycle_gpu_unlock();
    return account != NULL;
}

const char *percycle_ticket_label(struct ticket ticket) {
    return ticket.account->label;
}

/* Under the lock. False if the command was launched before a reset. */
static bool close_ticket(struct ticket ticket) {
    ticket.account->outstanding -= ticket.resets == ledger.resets;
    return ticket.resets == ledger.resets;
}

static struct sums *sums_on(struct account *account, const struct ledger_device *device) {
    struct sums **link = &account->sums;
    while (*link && (*link)->device != device && strcmp((*link)->device->title, device->title) != 0)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->device = device;
    ledger.lost += !*link;
    return *link;
}

static void add_to_sums(struct sums *sums, const struct gpu_times *times, percycle_work work) {
    uint64_t ns = times->end - times->start;
    sums->shortest_ns = sums->calls && sums->shortest_ns < ns ? sums->shortest_ns : ns;
    sums->longest_ns = sums->longest_ns > ns ? sums->longest_ns : ns;
    sums->calls++;
    sums->ns += ns;
    if (times->queued && times->queued <= times->start) {
        sums->queued_calls++;
        sums->queue_ns += times->start - times->queued;
    }
    const uint64_t amounts[WORK_FIELDS] = {work.bytes_read, work.ops, work.bytes_written};
    for (int field = 0; field < WORK_FIELDS; field++) {
        sums->is_negative[field] |= amounts[field] > INT64_MAX;
        sums->has_overflowed[field] |= __builtin_add_overflow(sums->work[field], amounts[field], &sums->work[field]);
    }
}

void percycle_ledger_add(struct ticket ticket, const struct ledger_device *device, const struct gpu_times *times,
                         percycle_work work) {
    lock();
    struct sums *sums = close_ticket(ticket) ? sums_on(ticket.account, device) : NULL;
    if (sums)
        add_to_sums(sums, times, work);
    percycle_gpu_unlock();
}

void percycle_ledger_fail(struct ticket ticket, const char *cause, bool warns) {
    lock();
    bool is_first = close_ticket(ticket) && ticket.account->failures++ == 0;
    if (is_first)
        ticket.account->first_cause = strdup(cause);
    percycle_gpu_unlock();
    if (is_first && warns)
        percycle_say("percycle", "the GPU command '%s' was not timed: %s", ticket.account->label, cause);
}

/* A region may have the label too, and so may another device. */
static struct row *new_row(struct result *result, const char *label, const char *title, bool names_device) {
    const char *name = names_device ? percycle_arena_text(&result->arena, "%s on %s", label, title) : label;
    struct row *row = percycle_row_at(result, &result->rows, NULL, name);
    while (row && (row->calls.known || row->is_tracked)) {
        name = percycle_arena_text(&result->arena, "%s (GPU)", name);
        row = result->arena.failed ? NULL : percycle_row_at(result, &result->rows, NULL, name);
    }
    if (row) {
        row->kind = ROW_GPU;
        row->is_tracked = true;
        row->device = title ? percycle_arena_text(&result->arena, "%s", title) : NULL;
    }
    return row;
}

static void fill_row(struct result *result, struct row *row, const struct sums *sums) {
    double calls = (double)sums->calls, ghz = sums->device->facts.rated_mhz / 1e3;
    row->calls = (struct total){true, sums->calls};
    row->ns_per_call = (double)sums->ns / calls;
    row->queue_ns_per_call = sums->queued_calls ? (double)sums->queue_ns / (double)sums->queued_calls : NAN;
    if (ghz > 0) {
        row->clock = ROW_CLOCK_GPU_NOMINAL;
        row->cycles = (double)sums->ns * ghz;
        row->cycles_per_call = row->cycles / calls;
        row->min_cycles = (double)sums->shortest_ns * ghz;
        row->max_cycles = (double)sums->longest_ns * ghz;
    }
    for (int field = 0; field < WORK_FIELDS; field++) {
        if (sums->is_negative[field])
            percycle_row_note_negative_work(result, row, field);
        else if (sums->has_overflowed[field])
            percycle_row_note_overflow(result, row, percycle_work_names[field]);
        else
            row->work[field] = (struct total){true, sums->work[field]};
    }
    struct context_gpu gpu = percycle_gpu_context(sums->device->backend, &sums->device->facts);
    percycle_context_add_gpu(&result->context, &result->arena, &gpu);
}

/* The figures stand where some commands were timed. Where none was, the row has failed. */
static void report_untimed(struct result *result, struct row *row, uint64_t count, const char *why) {
    const char *text = percycle_arena_text(&result->arena, "%" PRIu64 " %s not timed: %s", count,
                                           count == 1 ? "command was" : "commands were", why);
    if (row->calls.known || row->error)
        percycle_notes_add(&result->arena, &row->notes, NOTE_CALLS, "%s", text);
    else
        row->error = text;
}

static void add_rows(struct result *result, const struct account *account) {
    size_t devices = 0;
    for (const struct sums *sums = account->sums; sums; sums = sums->next)
        devices += sums->calls > 0;
    struct row *row = NULL;
    for (const struct sums *sums = account->sums; sums; sums = sums->next)
        if (sums->calls > 0 && (row = new_row(result, account->label, sums->device->title, devices > 1)))
            fill_row(result, row, sums);
    if (devices != 1 && (account->failures || account->outstanding))
        row = new_row(result, account->label, NULL, false);
    if (row && account->failures)
        report_untimed(result, row, account->failures, account->first_cause ? account->first_cause : "a failure");
    if (row && account->outstanding)
        report_untimed(result, row, account->outstanding,
                       "not completed when this was written; percycle_gpu_flush waits");
    percycle_result_count_dropped(result, "GPU commands that failed or had no times", (double)account->failures);
    percycle_result_count_dropped(result, "GPU commands that had not completed", (double)account->outstanding);
}

void percycle_ledger_to_rows(struct result *result) {
    lock();
    for (const struct account *account = ledger.first; account; account = account->next)
        add_rows(result, account);
    percycle_result_count_dropped(result, "GPU commands folded into " OTHER_LABELS, (double)ledger.folded);
    percycle_result_count_dropped(result, "GPU commands lost for lack of memory", (double)ledger.lost);
    percycle_gpu_unlock();
}
