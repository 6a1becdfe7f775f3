#include "counters/sysfs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows "key :" in `line`, or NULL. With no key, the whole line. */
static const char *value_of(const char *line, const char *key) {
    if (!key)
        return line;
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

bool percycle_read_field(const char *root, const char *path, const char *key, char *text, size_t size) {
    char full_path[PATH_MAX];
    snprintf(full_path, sizeof full_path, "%s%s", root, path);
    text[0] = '\0';
    FILE *file = fopen(full_path, "re");
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    const char *value = NULL;
    while (!value && getline(&line, &capacity, file) >= 0)
        value = value_of(line, key);
    bool found = value != NULL;
    if (found)
        snprintf(text, size, "%.*s", (int)strcspn(value, "\n"), value);
    free(line);
    fclose(file);
    return found;
}

bool percycle_read_line(const char *root, const char *path, char *text, size_t size) {
    return percycle_read_field(root, path, NULL, text, size);
}

long percycle_read_number(const char *root, const char *path, long absent) {
    char text[32], *end;
    percycle_read_line(root, path, text, sizeof text);
    long number = strtol(text, &end, 10);
    return end == text ? absent : number;
}

bool percycle_cpu_list_has(const char *list, int cpu) {
    for (char *end;; list = end + 1) {
        long first = strtol(list, &end, 10), last = first;
        if (end == list)
            return false;
        if (*end == '-')
            last = strtol(end + 1, &end, 10);
        if (first <= cpu && cpu <= last)
            return true;
        if (*end != ',')
            return false;
    }
}
