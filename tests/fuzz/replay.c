/* Stands in for libFuzzer: gives a target each file that is named, once. */
#include "tests/fuzz/fuzz.h"

#include <sys/stat.h>

int main(int argc, char **argv) {
    REQUIRE(argc > 1, "name the inputs");
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        struct stat status;
        FILE *file = fopen(argv[i], "re");
        REQUIRE(file && fstat(fileno(file), &status) == 0, "it cannot be opened");
        size_t size = (size_t)status.st_size;
        uint8_t *bytes = malloc(size);
        REQUIRE(bytes && fread(bytes, 1, size, file) == size, "it cannot be read");
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
        free(bytes);
    }
    return 0;
}
