/* Sets rows against the ceilings in their result's context. docs/roofline.md explains the rules. */
#ifndef PERCYCLE_RESULTS_ANALYSIS_ROOFLINE_H
#define PERCYCLE_RESULTS_ANALYSIS_ROOFLINE_H

#include "results/model/result.h"

/* Gives each CPU row with work its `roofline`, and notes those that are above it. Without peaks it does nothing. */
void percycle_roofline_place_rows(struct result *result);

/* Removes those notes from a result that was read back: they held for other peaks, or for rows before a merge. */
void percycle_roofline_drop_notes(struct result *result);

#endif
