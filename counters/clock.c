#include "counters/clock.h"

#include "counters/self_test.h"
#include "counters/tick_rate.h"

#include <math.h>
#include <stdio.h>

static double measure_read_ns(struct counter *cycles) {
    enum { READS = 16, TRIES = 4 };
    double best = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        uint64_t start = percycle_fenced_ticks(), end = start;
        for (int read = 0; read < READS; read++) {
            if (cycles)
                percycle_counter_read(cycles);
            end = percycle_fenced_ticks();
        }
        best = fmin(best, (double)(end - start) / READS);
    }
    return best / percycle_ticks_per_ns();
}

static void describe_pmu(struct clock_choice *choice, struct counter *cycles) {
    struct count count;
    choice->uses_pmu = true;
    choice->reads_in_user_space = cycles->page && percycle_user_read(cycles->page, &count, &cycles->started_over);
    snprintf(choice->reason, sizeof choice->reason, "hardware counter, read %s",
             choice->reads_in_user_space ? "in user space" : "by system call");
    if (!choice->reads_in_user_space)
        snprintf(choice->remedy, sizeof choice->remedy, "%s", percycle_explain_syscall_reads(cycles->page != NULL));
}

static void try_pmu(struct clock_choice *choice, struct counter *cycles) {
    int error = percycle_counter_open(cycles, &percycle_cycles_event, COUNTER_PINNED);
    if (error) {
        struct refusal refusal = percycle_explain_refusal("", error);
        choice->cause = refusal.cause;
        snprintf(choice->reason, sizeof choice->reason, "%s", refusal.reason);
        snprintf(choice->remedy, sizeof choice->remedy, "%s", refusal.remedy);
    } else if (percycle_self_test(cycles, &percycle_cycles_event, choice->reason) != SELF_TEST_PASSED) {
        choice->cause = "self-test";
        snprintf(choice->remedy, sizeof choice->remedy,
                 "Stop other profilers, and free the watchdog's counter with `sudo sysctl kernel.nmi_watchdog=0`. In a "
                 "VM, the hypervisor may offer counters that it does not run.");
    } else {
        describe_pmu(choice, cycles);
    }
}

struct clock_choice percycle_choose_clock(enum clock_wish wish) {
    struct clock_choice choice = {0};
    struct counter cycles = {0};
    if (wish == CLOCK_WISH_ESTIMATED)
        choice = (struct clock_choice){.cause = "asked",
                                       .reason = "PERCYCLE_CLOCK=estimated",
                                       .remedy = "Unset PERCYCLE_CLOCK to try the hardware counter."};
    else
        try_pmu(&choice, &cycles);
    choice.read_ns = measure_read_ns(choice.uses_pmu ? &cycles : NULL);
    percycle_counter_close(&cycles);
    return choice;
}
