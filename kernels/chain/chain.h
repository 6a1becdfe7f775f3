/* Chains of one instruction, each waiting for the last. A step takes a whole number of cycles on any CPU, which makes
 * them a check on the clock. Many chains abreast give the instruction's throughput. */
#ifndef KERNELS_CHAIN_H
#define KERNELS_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

enum { CHAIN_STEPS = 128, ABREAST_STEPS = 240 }; /* instructions in a lap */

struct chain {
    const char *name;
    void (*run)(size_t laps); /* at least one */
    void (*run_abreast)(size_t laps);
    bool (*can_run)(void); /* NULL if every CPU of the architecture can */
};

/* It ends with a NULL name. */
extern const struct chain chains[];

#endif
