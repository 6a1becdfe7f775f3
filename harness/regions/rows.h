/* Turns a table into rows of the result model, while its thread may go on recording. */
#ifndef PERCYCLE_HARNESS_REGIONS_ROWS_H
#define PERCYCLE_HARNESS_REGIONS_ROWS_H

#include "harness/regions/table.h"

/* Returns whether any of the program's regions has a call in the table. */
bool percycle_table_has_rows(const struct table *table);

/* Merges the table's rows into `tree`. Once that has `most_rows`, new paths fold as they do in a full table. The caller
 * holds the registry's lock. */
void percycle_table_to_rows(const struct table *table, struct result *result, struct tree *tree, size_t most_rows);

#endif
