/* One line of RFC 4180. The same calls can write the header and the rows, so that they cannot disagree. */
#ifndef PERCYCLE_RESULTS_FORMATS_CSV_RECORD_H
#define PERCYCLE_RESULTS_FORMATS_CSV_RECORD_H

#include "results/model/result.h"

#include <stdio.h>

struct record {
    FILE *stream;
    struct arena *arena;
    bool is_header, has_begun;
    struct texts headings; /* those that a header has so far */
};

/* These write one field, or in a header its heading. An absent value leaves the field empty. */
void percycle_csv_text(struct record *record, const char *heading, const char *text);
void percycle_csv_number(struct record *record, const char *heading, double number);
void percycle_csv_total(struct record *record, const char *heading, struct total total);

/* Ends the line. */
void percycle_csv_end(struct record *record);

#endif
