/* The totals of a program's GPU commands, by label and device. Any thread may call these. */
#ifndef PERCYCLE_HARNESS_GPU_TOTALS_H
#define PERCYCLE_HARNESS_GPU_TOTALS_H

#include "harness/gpu/backends.h"

#include <percycle/base.h>

/* It lasts as long as the process. */
struct ledger_device {
    const char *backend;
    struct gpu_facts facts;
    char title[GPU_TITLE_SIZE];
};

/* A command that has been launched, and has no outcome yet. */
struct ticket {
    struct account *account;
    uint64_t resets;
};

/* False if capture is off, or there is no memory, which the report then counts. */
bool percycle_ledger_open(const char *label, struct ticket *ticket);
const char *percycle_ticket_label(struct ticket ticket);

/* One of these closes each ticket. A label's first failure also gets a line on stderr, if `warns`. */
void percycle_ledger_add(struct ticket ticket, const struct ledger_device *device, const struct gpu_times *times,
                         percycle_work work);
void percycle_ledger_fail(struct ticket ticket, const char *cause, bool warns);

/* Adds the rows to the merged tree, after the regions, and their devices to the context. */
void percycle_ledger_to_rows(struct result *result);

#endif
