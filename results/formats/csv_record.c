#include "results/formats/csv_record.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void percycle_csv_text(struct record *record, const char *heading, const char *text) {
    if (record->has_begun)
        fputc(',', record->stream);
    record->has_begun = true;
    if (record->is_header)
        ARENA_APPEND(record->arena, record->headings, heading);
    text = record->is_header ? heading : text ? text : "";
    /* A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text. */
    char first = text[strspn(text, " ")];
    bool looks_like_formula = first && strchr("=+-@\t\r\n", first);
    bool needs_quotes = looks_like_formula || strpbrk(text, ",;\t\"\r\n");
    fputs(looks_like_formula ? "\"'" : needs_quotes ? "\"" : "", record->stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', record->stream);
        fputc(*text, record->stream);
    }
    fputs(needs_quotes ? "\"" : "", record->stream);
}

void percycle_csv_number(struct record *record, const char *heading, double number) {
    char text[PERCYCLE_NUMBER_SIZE];
    percycle_csv_text(record, heading, NULL);
    if (!record->is_header && isfinite(number))
        fputs(percycle_exact_number(text, number), record->stream);
}

void percycle_csv_total(struct record *record, const char *heading, struct total total) {
    percycle_csv_text(record, heading, NULL);
    if (!record->is_header && total.known)
        fprintf(record->stream, "%" PRIu64, total.value);
}

void percycle_csv_end(struct record *record) {
    fputs("\r\n", record->stream);
}
