#include "harness/bench/driver/progress.h"

#include "base/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool is_shown;

void percycle_progress_show(const char *phase, size_t done, size_t total, const char *id) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    size_t columns = window.ws_col ? window.ws_col : 80;

    char line[256];
    snprintf(line, sizeof line, "%s %3zu%%  %s", phase, total ? 100 * done / total : 0, id);
    /* A line that wraps cannot be overwritten. */
    for (size_t length = strlen(line); length > 0 && percycle_put_printable(NULL, line) >= columns;)
        line[--length] = '\0';
    fputs("\r", stderr);
    percycle_put_printable(stderr, line);
    fputs("\033[K", stderr);
    is_shown = true;
}

void percycle_progress_clear(void) {
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
