#include "base/text.h"
#include "results/formats/input/input.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_text(const struct document_type *type, enum format format, const char *text, size_t size) {
    REQUIRE(strlen(text) == size, "a NUL was written");
    REQUIRE(mbstowcs(NULL, text, 0) != (size_t)-1, text);
    if (format == FORMAT_TABLE || format == FORMAT_MARKDOWN || format == FORMAT_JUNIT)
        REQUIRE(!strchr(text, '\033'), text);
    if (type == &percycle_result_type && format == FORMAT_JSON) {
        struct problem problem;
        struct result *again = percycle_result_parse(text, size, &problem);
        REQUIRE(again, problem.text);
        percycle_result_free(again);
    }
}

void write_every_format(const struct document_type *type, const void *document) {
    locale_t before = percycle_use_plain_locale();
    for (enum format format = 0; format < FORMATS; format++) {
        if (!(type->formats >> format & 1))
            continue;
        char *text = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&text, &size);
        REQUIRE(stream, "out of memory");
        bool is_whole = type->write(stream, document, format, format == FORMAT_MARKDOWN ? GRID_MARKDOWN : GRID_PLAIN);
        REQUIRE(fclose(stream) == 0 && is_whole, "a writer gave up");
        check_text(type, format, text, size);
        free(text);
    }
    uselocale(before);
}
