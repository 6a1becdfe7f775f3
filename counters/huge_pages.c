#include "counters/huge_pages.h"

#include "counters/sysfs.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t percycle_transparent_page_bytes(void) {
    return (size_t)percycle_read_number("", "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", 0);
}

static bool counts_huge_pages(const char *line) {
    static const char *const fields[] = {"AnonHugePages:", "ShmemPmdMapped:", "Private_Hugetlb:", "Shared_Hugetlb:"};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (strncmp(line, fields[i], strlen(fields[i])) == 0)
            return true;
    return false;
}

double percycle_huge_page_bytes(const void *mapping) {
    FILE *file = fopen(mapping ? "/proc/self/smaps" : "/proc/self/smaps_rollup", "re");
    if (!file)
        return NAN;
    double bytes = 0;
    bool is_wanted = false;
    for (char line[512], *end; fgets(line, sizeof line, file);) {
        uintmax_t start = strtoumax(line, &end, 16);
        if (end > line && *end == '-')
            is_wanted = !mapping || start == (uintptr_t)mapping;
        else if (is_wanted && counts_huge_pages(line))
            bytes += 1024 * (double)strtoull(strchr(line, ':') + 1, NULL, 10);
    }
    fclose(file);
    return bytes;
}
