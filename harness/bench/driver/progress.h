/* Where stderr is a terminal, one line there shows what is running. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PROGRESS_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PROGRESS_H

#include <stddef.h>

/* Writes that line over the last one. */
void percycle_progress_show(const char *phase, size_t done, size_t total, const char *id);

/* Erases it. */
void percycle_progress_clear(void);

#endif
