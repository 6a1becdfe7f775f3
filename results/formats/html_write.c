/* The page: its embedded text, with a document's JSON and the columns of a result's table written into it. */
#include "base/json.h"
#include "results/formats/formats.h"
#include "results/formats/html/html.h"
#include "results/formats/output.h"

#include <math.h>
#include <string.h>

/* The page's script knows the formats by these names. */
static const char *const format_names[CELL_FORMATS] = {
    [CELL_NUMBER] = "number",   [CELL_RATE] = "number", [CELL_COUNT] = "count", [CELL_WHOLE] = "whole",
    [CELL_PERCENT] = "percent", [CELL_BAR] = "bar",     [CELL_TEXT] = "text",
};

/* JSON has '<' and '&' only inside strings, where an escape means the same and cannot be taken for markup. */
struct escaper {
    FILE *page;
    char special[2];
};

static ssize_t write_escaped(void *state, const char *bytes, size_t size) {
    const struct escaper *escaper = state;
    size_t start = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == escaper->special[0] || bytes[i] == escaper->special[1]) {
            fwrite(bytes + start, 1, i - start, escaper->page);
            fprintf(escaper->page, "\\u%04x", bytes[i]);
            start = i + 1;
        }
    }
    fwrite(bytes + start, 1, size - start, escaper->page);
    return (ssize_t)size;
}

static FILE *open_escaped(struct escaper *escaper) {
    return fopencookie(escaper, "w", (cookie_io_functions_t){.write = write_escaped});
}

static bool has_cells(const struct row_field *field, const struct tree *tree, const struct field_scope *scope) {
    FOR_EACH_ROW (row, tree) {
        struct cell cell = percycle_field_cell(field, row, scope);
        if (cell.text || !isnan(cell.number))
            return true;
    }
    return false;
}

static void put_cells(FILE *stream, const struct row_field *field, const struct tree *tree,
                      const struct field_scope *scope) {
    FOR_EACH_ROW (row, tree) {
        struct cell cell = percycle_field_cell(field, row, scope);
        const char *before = row == tree->root.first_child ? "" : ",";
        if (cell.text)
            scope->arena->failed |= !percycle_json_put(stream, before, json_object_new_string(cell.text));
        else if (isnan(cell.number))
            fprintf(stream, "%snull", before);
        else
            fprintf(stream, "%s%.10g", before, cell.number); /* a cell shows at most six digits */
    }
}

/* Events and metrics may have many names that few rows share, so the page takes their values from the rows. */
static void put_columns(FILE *stream, struct arena *arena, const struct result *result, const struct tree *tree) {
    struct field_scope scope = percycle_field_scope(arena, result, tree);
    const char *before = "{\"heading\": ";
    fputc('[', stream);
    FOR_EACH_FIELD (field) {
        bool is_figures = field->type == FIELD_FIGURES;
        if (!percycle_field_is_column(field, true) || !percycle_field_is_needed(field, tree) ||
            !(is_figures || has_cells(field, tree, &scope)))
            continue;
        arena->failed |= !percycle_json_put(stream, before, json_object_new_string(field->heading));
        before = ",\n{\"heading\": ";
        fprintf(stream, ", \"format\": \"%s\", ", format_names[field->cell]);
        if (is_figures) {
            fprintf(stream, "\"figures\": \"%s\"}", field->key);
        } else {
            fputs("\"cells\": [", stream);
            put_cells(stream, field, tree, &scope);
            fputs("]}", stream);
        }
    }
    fputc(']', stream);
}

/* The page shows the merged rows, and each thread's where there are several. */
static bool put_tables(FILE *page, const struct result *result) {
    struct escaper escaper = {page, {'<', '&'}};
    FILE *stream = open_escaped(&escaper);
    if (!stream)
        return false;
    struct arena arena = {0};
    fputc('[', stream);
    put_columns(stream, &arena, result, &result->rows);
    for (size_t i = 0; result->threads.count > 1 && i < result->threads.count; i++) {
        fputs(",\n", stream);
        put_columns(stream, &arena, result, result->threads.items[i]);
    }
    fputc(']', stream);
    bool is_closed = fclose(stream) == 0;
    return percycle_arena_free(&arena) && is_closed;
}

/* A script element's text has no entities, so only '<' needs an escape there. */
static bool put_data(FILE *page, const struct document_type *type, const void *document) {
    struct escaper escaper = {page, {'<', '<'}};
    FILE *stream = open_escaped(&escaper);
    if (!stream)
        return false;
    bool whole = type->write(stream, document, FORMAT_JSON, GRID_PLAIN);
    return fclose(stream) == 0 && whole;
}

bool percycle_write_html(FILE *stream, const struct document_type *type, const void *document) {
    fputs((const char *)percycle_page_before_columns, stream);
    bool whole = type != &percycle_result_type || put_tables(stream, document);
    fputs((const char *)percycle_page_before_data, stream);
    whole &= put_data(stream, type, document);
    fputs((const char *)percycle_page_after_data, stream);
    return whole;
}
