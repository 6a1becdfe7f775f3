/* A bench binary whose `main` has flags of its own, and does what such a `main` may. Its row shows what it was given.
 */
#include <percycle.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int level = 1;
static bool body_reads;
static size_t bytes, sum;

/* It stops after 300,000 bytes. */
static void read_input(void) {
    bytes = sum = 0;
    for (int byte; bytes < 300000 && (byte = getchar()) != EOF;)
        sum += ++bytes * (size_t)byte % 1009;
}

BENCH(given) {
    if (body_reads)
        read_input();
    percycle_metric("level", level);
    percycle_metric("bytes", (double)bytes);
    percycle_metric("sum", (double)sum);
    const char *wanted = getenv("LEVEL_PLUS_SUM");
    percycle_check(bench, !wanted || strtoull(wanted, NULL, 10) == (size_t)level + sum, "it was given something else");
    percycle_check(bench, !getenv("PERCYCLE_WORKER"), "what this starts would be a worker too");
    percycle_check(bench, access("forbidden", F_OK) != 0, "it is in the wrong folder");
    PROFILE_LOOP(PERCYCLE_KEEP(level));
}

static bool take_flag(char *flag) {
    if (strncmp(flag, "--level=", strlen("--level=")) == 0)
        level = (int)strtol(strchr(flag, '=') + 1, NULL, 10);
    else if (strcmp(flag, "--main-reads") == 0)
        read_input();
    else if (strcmp(flag, "--body-reads") == 0)
        body_reads = true;
    else
        return false;
    flag[0] = '\0'; /* as strtok() would, it writes on its argument */
    return true;
}

int main(int argc, char **argv) {
    if (getenv("AGAIN") && unsetenv("AGAIN") == 0)
        return execv("/proc/self/exe", argv);
    const char *folder = getenv("INTO");
    if (folder && (chdir(folder) != 0 || unsetenv("INTO") != 0))
        return 9;
    int kept = 1;
    for (int i = 1; i < argc; i++)
        if (!take_flag(argv[i]))
            argv[kept++] = argv[i];
    if (getenv("FLUSHES") && (puts("flushed") < 0 || fflush(stdout) != 0))
        return 9;
    puts("before");
    if (getenv("NO_BENCH"))
        return 0;
    int status = percycle_main(kept, argv);
    puts("after");
    level++;
    return getenv("TWICE") ? percycle_main(kept, argv) : status;
}
