/* Valgrind's Callgrind as an instruction counter, from inside the program that it runs. */
#ifndef PERCYCLE_COUNTERS_CALLGRIND_H
#define PERCYCLE_COUNTERS_CALLGRIND_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define PERCYCLE_HAS_CALLGRIND 1
#else
#define PERCYCLE_HAS_CALLGRIND 0
#endif

struct callgrind {
    const char *dumps; /* its --callgrind-out-file */
    unsigned dumps_made;
    uint64_t system_calls; /* each stop adds those since the start; it needs --collect-systime=yes */
};

/* Starts counting from 0. */
void percycle_callgrind_start(void);

/* Gets the instructions since the start, on all threads. Returns false if Callgrind wrote no count. */
bool percycle_callgrind_stop(struct callgrind *callgrind, uint64_t *instructions);

#endif
