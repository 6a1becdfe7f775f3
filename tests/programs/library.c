#include <percycle.h>

void work_in_library(void);

void work_in_library(void) {
    PROFILE("library", (void)0, .ops = 1);
}
