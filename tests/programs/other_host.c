/* Preloaded, this gives a program the host name in HOST_NAME. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int gethostname(char *name, size_t len) {
    const char *wanted = getenv("HOST_NAME");
    snprintf(name, len, "%s", wanted ? wanted : "");
    return 0;
}
