#include "counters/callgrind.h"

#include "counters/sysfs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum request { DUMP_COUNTS = 'C' << 24 | 'T' << 16, ZERO_COUNTS, START_INSTRUMENTING = DUMP_COUNTS + 4 };

/* Valgrind's client requests: rotations that cancel out, which it takes as a call. Its headers are thus not needed. */
static void ask(enum request request) {
    volatile uint64_t arguments[6] = {request};
#if defined(__x86_64__)
    uint64_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi\n rolq $13, %%rdi\n rolq $61, %%rdi\n rolq $51, %%rdi\n xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(arguments)
                     : "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile(
        "mov x4, %0\n ror x12, x12, #3\n ror x12, x12, #13\n ror x12, x12, #51\n ror x12, x12, #61\n orr x10, x10, x10"
        :
        : "r"(arguments)
        : "x3", "x4", "cc", "memory");
#else
    (void)arguments;
#endif
}

void percycle_callgrind_start(void) {
    ask(START_INSTRUMENTING);
    ask(ZERO_COUNTS);
}

bool percycle_callgrind_stop(struct callgrind *callgrind, uint64_t *instructions) {
    ask(DUMP_COUNTS);
    char path[PATH_MAX], total[32], summary[96];
    snprintf(path, sizeof path, "%s.%u", callgrind->dumps, ++callgrind->dumps_made);
    bool is_there = percycle_read_field("", path, "totals", total, sizeof total);
    /* The totals may hold system calls from before the start, and the summary does not. They follow the instructions.
     */
    char *rest;
    percycle_read_field("", path, "summary", summary, sizeof summary);
    (void)strtoull(summary, &rest, 10);
    callgrind->system_calls += strtoull(rest, NULL, 10);
    unlink(path);
    *instructions = strtoull(total, NULL, 10);
    return is_there;
}
