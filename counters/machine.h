/* Facts about the machine that need no more than /proc and /sys. `root` is as in sysfs.h. */
#ifndef PERCYCLE_COUNTERS_MACHINE_H
#define PERCYCLE_COUNTERS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

/* A text that the machine does not tell is empty. */
struct machine {
    char cpu[128];
    char governor[32];
    char turbo[4]; /* "on" or "off" */
    bool is_virtual;
};

/* Returns the machine's facts, with the governor of `cpu`. */
struct machine percycle_machine(const char *root, int cpu);

/* Returns whether this system runs under a hypervisor. */
bool percycle_is_virtual_machine(const char *root);

/* Returns the bytes that could be allocated without swapping, or SIZE_MAX if the kernel does not say. */
size_t percycle_available_memory(const char *root);

/* Returns this process's anonymous memory that is resident now, or NaN. */
double percycle_resident_bytes(void);

#endif
