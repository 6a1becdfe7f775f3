/* A line on stderr that shows what is running, where stderr is a terminal. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_PROGRESS_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_PROGRESS_H

#include <stddef.h>

void percycle_progress_show(const char *phase, size_t done, size_t total, const char *id);
void percycle_progress_clear(void);

#endif
