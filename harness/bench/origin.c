#include "harness/bench/origin.h"

#include "base/keep_errno.h"
#include "harness/bench/driver/standard_input.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A `main` may execute its own program again, to change the environment for example. This variable holds the process's
 * ID and the descriptors of the real stdin and stdout, so that the new image can put them back. */
#define STREAMS_VARIABLE "PERCYCLE_STREAMS"

static struct arena arena;
static struct program origin;

/* Until percycle_main(), these stand in for the process's own. Each is -1 where nothing does. */
static int real_input = -1, real_output = -1, held_output = -1;
static pid_t holder;

/* The kernel's copy has the dynamic loader and its flags too, where the program was started through that. */
static void remember_command(void) {
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    for (size_t size = 0; file && getdelim(&word, &size, '\0', file) > 0;) {
        if (origin.name)
            ARENA_APPEND(&arena, origin.arguments, percycle_arena_path(&arena, "%s", word));
        else
            origin.name = percycle_arena_path(&arena, "%s", word);
    }
    free(word);
    if (file)
        fclose(file);
}

static void remember(void) {
    /* This path still names the same file if the binary is rebuilt during the run. */
    origin.path = "/proc/self/exe";
    remember_command();
    static struct texts environment;
    for (char **variable = environ; variable && *variable; variable++)
        ARENA_APPEND(&arena, environment, percycle_arena_path(&arena, "%s", *variable));
    origin.environment = &environment;
    char folder[PATH_MAX];
    /* A process may stand in a folder that it has no right to enter. */
    if (getcwd(folder, sizeof folder) && access(folder, X_OK) == 0)
        origin.folder = percycle_arena_path(&arena, "%s", folder);
}

static void remember_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, remember);
}

const struct program *percycle_origin(struct problem *problem) {
    remember_once();
    if (origin.name && !arena.failed)
        return &origin;
    percycle_describe_problem(problem, "cannot start workers: %s",
                              arena.failed ? "out of memory" : "/proc is not mounted; use --in-process");
    return NULL;
}

int percycle_stdout_divert(void) {
    int real_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (real_stdout >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return real_stdout;
}

static void put_back(int saved, int fd) {
    if (saved >= 0) {
        dup2(saved, fd);
        close(saved);
    }
}

void percycle_stdout_restore(int real_stdout) {
    fflush(stdout);
    put_back(real_stdout, STDOUT_FILENO);
}

static bool are_same_file(int left, int right) {
    struct stat a, b;
    return fstat(left, &a) == 0 && fstat(right, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void release_output(int destination) {
    if (held_output < 0)
        return;
    char bytes[4096];
    ssize_t count;
    if (are_same_file(STDOUT_FILENO, held_output)) {
        fflush(stdout);
        dup2(real_output, STDOUT_FILENO);
    }
    for (off_t at = 0; (count = pread(held_output, bytes, sizeof bytes, at)) > 0; at += count)
        percycle_write_all(destination, bytes, (size_t)count);
    close(real_output);
    close(held_output);
    real_output = held_output = -1;
}

/* A program that never calls percycle_main() has its stdout to itself. */
static void release_output_at_exit(void) {
    if (getpid() == holder)
        release_output(real_output);
}

/* What has been flushed cannot be called back, so where another program will read stdout it is held from the start. */
static bool asks_for_data_on_stdout(void) {
    for (size_t i = 0; i < origin.arguments.count; i++) {
        const char *argument = origin.arguments.items[i];
        if (strcmp(argument, "--list") == 0 || strcmp(argument, "--format") == 0 ||
            strncmp(argument, "--format=", strlen("--format=")) == 0 || strcmp(argument, "--out=-") == 0 ||
            (i > 0 && strcmp(argument, "-") == 0 && strcmp(origin.arguments.items[i - 1], "--out") == 0))
            return !isatty(STDOUT_FILENO);
    }
    return false;
}

static void hold_output(void) {
    int file = memfd_create("percycle-output", MFD_CLOEXEC);
    if (file < 0)
        return;
    real_output = fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO + 1);
    if (real_output < 0 || file <= STDERR_FILENO) {
        close(file);
        put_back(real_output, STDOUT_FILENO);
        real_output = -1;
        return;
    }
    held_output = file;
    holder = getpid();
    dup2(held_output, STDOUT_FILENO);
    atexit(release_output_at_exit);
}

static void undo_earlier_image(void) {
    const char *text = secure_getenv(STREAMS_VARIABLE);
    int pid, input, output;
    if (text && sscanf(text, "%d,%d,%d", &pid, &input, &output) == 3 && pid == getpid()) {
        put_back(input, STDIN_FILENO);
        put_back(output, STDOUT_FILENO);
    }
    unsetenv(STREAMS_VARIABLE);
}

static void start_driver(void) {
    undo_earlier_image();
    remember_once();
    /* What `main` reads from a pipe must be there for the workers too. */
    if (percycle_input_remember()) {
        real_input = fcntl(STDIN_FILENO, F_DUPFD, STDERR_FILENO + 1);
        percycle_input_rewind();
    }
    if (asks_for_data_on_stdout())
        hold_output();
    if (real_input >= 0 || real_output >= 0)
        setenv(STREAMS_VARIABLE, percycle_arena_text(&arena, "%d,%d,%d", (int)getpid(), real_input, real_output), 1);
}

void percycle_program_starts_(void) {
    KEEP_ERRNO;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!getenv(PERCYCLE_WORKER_VARIABLE))
        pthread_once(&once, start_driver);
}

void percycle_origin_enter_main(void) {
    unsetenv(STREAMS_VARIABLE);
    if (real_input >= 0)
        close(real_input);
    real_input = -1;
    release_output(STDERR_FILENO);
    percycle_stdout_restore(percycle_stdout_divert());
}
