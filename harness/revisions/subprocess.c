#include "harness/revisions/subprocess.h"

#include "harness/bench/driver/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, LOOK_UP_EVERY_MS = 50, STATUS_CANNOT_EXECUTE = 127, STATUS_OF_SIGNAL = 128 };

static int shell_status(int status) {
    return WIFSIGNALED(status) ? STATUS_OF_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

static _Noreturn void become_program(const struct subprocess *subprocess, const int streams[static STREAMS]) {
    int copies[STREAMS]; /* a stream may have the number of a standard one that was closed */
    for (int i = 0; i < STREAMS; i++)
        copies[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, STREAMS);
    for (int i = 0; i < STREAMS; i++)
        dup2(copies[i == STDERR_FILENO && subprocess->merges_errors ? STDOUT_FILENO : i], i);
    /* glibc's putenv() removes a name that has no value. */
    for (size_t i = 0; i < subprocess->variables.count; i++)
        putenv((char *)subprocess->variables.items[i]);
    if (!subprocess->folder || chdir(subprocess->folder) == 0)
        execvp(subprocess->arguments[0], (char *const *)subprocess->arguments);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", subprocess->arguments[0],
            errno == ENOENT ? "it is not on the PATH" : strerror(errno));
    _exit(STATUS_CANNOT_EXECUTE);
}

/* The children of a killed process pass to this one, so each round reaches the next generation. */
static void kill_children(void) {
    for (bool has_killed = true; has_killed;) {
        has_killed = false;
        FILE *list = fopen("/proc/thread-self/children", "re");
        for (int child; list && fscanf(list, "%d", &child) == 1;)
            has_killed |= kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child;
        if (list)
            fclose(list);
    }
}

/* Ninja gives each job a process group of its own, so only a subreaper can find all that a build has started. */
static _Noreturn void supervise(const struct subprocess *subprocess, const int streams[static STREAMS], pid_t parent,
                                const sigset_t *awaited, const sigset_t *usual) {
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t program = getppid() == parent ? fork() : -1;
    if (program == 0) {
        setpgid(0, 0);
        sigprocmask(SIG_SETMASK, usual, NULL);
        become_program(subprocess, streams);
    }
    int result = STATUS_CANNOT_EXECUTE;
    while (program > 0 && sigwaitinfo(awaited, NULL) != SIGTERM) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == program) {
                result = shell_status(status);
                program = 0;
            }
        }
    }
    kill_children();
    _exit(result);
}

/* Returns the program's status, or -1 with errno set. */
static int run_supervised(const struct subprocess *subprocess, const int streams[static STREAMS]) {
    int lifeline[2], status = 0;
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return -1;
    sigset_t awaited, usual;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    pid_t parent = getpid(), supervisor = fork();
    if (supervisor == 0)
        supervise(subprocess, streams, parent, &awaited, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    close(lifeline[1]);
    while (supervisor > 0 && poll(&(struct pollfd){.fd = lifeline[0]}, 1, LOOK_UP_EVERY_MS) <= 0)
        if (percycle_interrupt_signal())
            kill(supervisor, SIGTERM);
    while (supervisor > 0 && waitpid(supervisor, &status, 0) < 0 && errno == EINTR)
        continue;
    close(lifeline[0]);
    return supervisor > 0 ? shell_status(status) : -1;
}

static char *read_stream(struct arena *arena, int fd, size_t *size) {
    struct stat status;
    char *text = fstat(fd, &status) == 0 ? percycle_arena_alloc(arena, (size_t)status.st_size + 1) : NULL;
    ssize_t length = text ? pread(fd, text, (size_t)status.st_size, 0) : -1;
    *size = length < 0 ? 0 : (size_t)length;
    return length < 0 ? NULL : text;
}

/* git may warn before it fails, and advise afterwards. */
static bool describe_failure(const struct subprocess *subprocess, struct problem *problem) {
    const char *fatal = strstr(subprocess->errors, "fatal: ");
    const char *cause = fatal ? fatal + strlen("fatal: ") : subprocess->errors;
    if (cause[0])
        return PROBLEM(problem, "%.*s", (int)strcspn(cause, "\n"), cause);
    return PROBLEM(problem, "%s exited with status %d", subprocess->arguments[0], subprocess->status);
}

bool percycle_subprocess_run(struct subprocess *subprocess, struct arena *arena, struct problem *problem) {
    int streams[STREAMS];
    bool is_ready = !arena->failed && !percycle_interrupt_signal();
    for (int i = 0; i < STREAMS; i++)
        is_ready &= (streams[i] = memfd_create("percycle", MFD_CLOEXEC)) >= 0;
    is_ready = is_ready && percycle_write_all(streams[STDIN_FILENO], subprocess->input, subprocess->input_size) == 0 &&
               lseek(streams[STDIN_FILENO], 0, SEEK_SET) == 0;
    /* Jobs that run in parallel must not write over each other's lines. */
    fcntl(streams[STDOUT_FILENO], F_SETFL, O_APPEND);
    int status = is_ready ? run_supervised(subprocess, streams) : -1, error = errno;
    subprocess->output = read_stream(arena, streams[STDOUT_FILENO], &subprocess->output_size);
    subprocess->errors = read_stream(arena, streams[STDERR_FILENO], &(size_t){0});
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    subprocess->status = -1;
    if (percycle_interrupt_signal())
        return PROBLEM(problem, "interrupted");
    if (status < 0 || !subprocess->output || !subprocess->errors)
        return PROBLEM(problem, "cannot run %s: %s", subprocess->arguments[0],
                       strerror(arena->failed ? ENOMEM : error));
    subprocess->status = status;
    return status == 0 || describe_failure(subprocess, problem);
}

char *percycle_subprocess_next_record(const struct subprocess *subprocess, char *record) {
    char *next = record ? record + strlen(record) + 1 : subprocess->output;
    return next && next < subprocess->output + subprocess->output_size ? next : NULL;
}
