/* Keeps a table's idea of the core's speed, and of the wrapper's cost, current. Both drift as a program runs. */
#ifndef PERCYCLE_HARNESS_REGIONS_CALIBRATION_H
#define PERCYCLE_HARNESS_REGIONS_CALIBRATION_H

#include "harness/regions/table.h"

/* Measures the core's speed, and revises the cycles of the open regions up to `now`. Does nothing with a PMU. */
void percycle_calibration_measure_speed(struct table *table, uint64_t now);

/* Measures the wrapper on this thread's own table, and sets the next upkeep. This one began at `began`. */
void percycle_calibration_measure_costs(struct table *table, uint64_t began);

/* Whether a region is one of those measurements, and not the program's. */
bool percycle_calibration_is_trial(const struct table *table, const char *label);

#endif
