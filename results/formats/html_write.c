#include "results/formats/html/html.h"

#include "results/formats/html/embedded.h"

#include <stdlib.h>
#include <string.h>

/* Only a '<' can end the script element or change how it is read, and JSON has one only inside a string. */
static void put_script_text(FILE *stream, const char *json) {
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        fwrite(json, 1, (size_t)(bracket - json), stream);
        fputs("\\u003c", stream);
    }
    fputs(json, stream);
}

bool percycle_write_html(FILE *stream, const struct document_type *type, const void *document) {
    char *json = NULL;
    size_t size;
    FILE *json_stream = open_memstream(&json, &size);
    if (!json_stream)
        return false;
    bool whole = type->write(json_stream, document, FORMAT_JSON, GRID_PLAIN) && !ferror(json_stream);
    whole &= fclose(json_stream) == 0;
    if (whole) {
        fputs((const char *)percycle_page_before_data, stream);
        put_script_text(stream, json);
        fputs((const char *)percycle_page_after_data, stream);
    }
    free(json);
    return whole;
}
