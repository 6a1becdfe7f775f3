/* A result as CSV: one header, then the merged rows, every one with the same fields. */
#include "results/formats/csv_record.h"
#include "results/formats/formats.h"

#include <math.h>
#include <string.h>

/* The columns that every file has come first, so that they keep their positions. */
enum section { IN_EVERY_FILE, WHERE_NEEDED, NAMED_FIGURES, SECTIONS };

static enum section section_of(const struct row_field *field) {
    return field->type == FIELD_FIGURES ? NAMED_FIGURES : field->needs ? WHERE_NEEDED : IN_EVERY_FILE;
}

/* An event or a metric keeps its own name unless another column has it already. */
static const char *heading_of(const struct record *header, const struct field_column *column) {
    if (!column->figure)
        return column->field->csv;
    const char *heading = column->figure;
    for (size_t i = 0; i < header->headings.count; i++)
        if (strcmp(header->headings.items[i], heading) == 0)
            heading = percycle_arena_text(header->arena, "%s:%s", column->field->csv, heading);
    return heading;
}

static void put_header(struct record header, const struct field_columns *columns) {
    percycle_csv_text(&header, "id", NULL);
    percycle_csv_text(&header, "name", NULL);
    for (size_t i = 0; i < columns->count; i++)
        percycle_csv_text(&header, heading_of(&header, &columns->items[i]), NULL);
    percycle_csv_end(&header);
}

static void put_cell(struct record *record, const struct field_column *column, const struct row *row,
                     const struct field_scope *scope) {
    const struct row_field *field = column->field;
    if (column->figure) {
        const struct figure *figure = percycle_figure_find(percycle_field_value(field, row), column->figure);
        percycle_csv_number(record, NULL, figure ? figure->value : NAN);
    } else if (field->type == FIELD_TEXT || field->type == FIELD_CHOICE) {
        percycle_csv_text(record, NULL, percycle_field_text(field, row, scope));
    } else if (field->type == FIELD_TOTAL && percycle_field_applies(field, row)) {
        percycle_csv_total(record, NULL, *(const struct total *)percycle_field_value(field, row));
    } else {
        percycle_csv_number(record, NULL, percycle_field_number(field, row, scope));
    }
}

bool percycle_write_csv(FILE *stream, const struct result *result) {
    struct arena arena = {0};
    struct field_scope scope = percycle_field_scope(&arena, result, &result->rows);
    struct field_columns columns = {0};
    for (enum section section = 0; section < SECTIONS; section++)
        FOR_EACH_FIELD (field)
            if (field->csv && section_of(field) == section)
                percycle_columns_add(&arena, &columns, field, &result->rows);
    put_header((struct record){stream, &arena, .is_header = true}, &columns);
    FOR_EACH_ROW (row, &result->rows) {
        struct record record = {stream, &arena, .is_header = false};
        percycle_csv_text(&record, NULL, row->id);
        percycle_csv_text(&record, NULL, row->name);
        for (size_t i = 0; i < columns.count; i++)
            put_cell(&record, &columns.items[i], row, &scope);
        percycle_csv_end(&record);
    }
    return percycle_arena_free(&arena);
}
