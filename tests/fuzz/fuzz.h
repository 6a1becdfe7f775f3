/* What the fuzz targets share. A target aborts when a promise is broken. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "results/formats/output.h"

#include <stdint.h>
#include <stdlib.h>

/* Divides an input that stands for several files, or several workers. */
#define NEXT_PART '\f'

#define REQUIRE(condition, detail)                                                      \
    do {                                                                                \
        if (!(condition)) {                                                             \
            fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #condition, detail); \
            abort();                                                                    \
        }                                                                               \
    } while (0)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Writes the document in every format that it has. A result's JSON must open again. */
void write_every_format(const struct document_type *type, const void *document);

#endif
