/* The formats that a result is written in. Each writer needs the plain locale, and is false if memory ran out. */
#ifndef PERCYCLE_RESULTS_FORMATS_FORMATS_H
#define PERCYCLE_RESULTS_FORMATS_FORMATS_H

#include "results/formats/grid.h"

/* The table, aligned or as Markdown. */
bool percycle_write_table(FILE *stream, const struct result *result, enum grid_style style);
bool percycle_write_csv(FILE *stream, const struct result *result);
bool percycle_write_json(FILE *stream, const struct result *result);

bool percycle_write_gbench(FILE *stream, const struct result *result);

/* The distinct names among the rows' events or metrics, in order of appearance. */
struct texts percycle_event_columns(struct arena *arena, const struct tree *tree);
struct texts percycle_metric_columns(struct arena *arena, const struct tree *tree);

/* The row as it stands in a JSON file. */
struct json_object *percycle_row_to_json(const struct row *row);

#endif
