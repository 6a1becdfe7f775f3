/* The page: a document's JSON, and the script that draws it, in one file. */
#ifndef PERCYCLE_RESULTS_FORMATS_HTML_HTML_H
#define PERCYCLE_RESULTS_FORMATS_HTML_HTML_H

#include "results/formats/output.h"

/* False if memory ran out. */
bool percycle_write_html(FILE *stream, const struct document_type *type, const void *document);

#endif
