#include "harness/bench/driver/standard_input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10, LOOK_AGAIN_MS = 50 };

struct relay {
    int pipe; /* the end that it writes */
    off_t position;
    struct relay *next;
};

static struct {
    pthread_mutex_t lock; /* for all that follows `start` */
    int source;           /* -1 if standard input was closed */
    bool is_stream;
    off_t start;
    int kept; /* the file itself, or what has come through the stream; -1 for a device */
    off_t size;
    bool is_complete;
    struct relay *relays;
} input = {PTHREAD_MUTEX_INITIALIZER, .kept = -1};

static void lock(void) {
    pthread_mutex_lock(&input.lock);
}

static void unlock(void) {
    pthread_mutex_unlock(&input.lock);
}

/* A child that held a relay's end open would keep its reader from ever meeting the end of the input. */
static void close_relays_in_child(void) {
    for (; input.relays; input.relays = input.relays->next)
        close(input.relays->pipe);
    unlock();
}

static void remember(void) {
    struct stat status;
    input.source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (input.source < 0 || fstat(input.source, &status) != 0)
        return;
    input.is_stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (input.is_stream) {
        input.kept = memfd_create("percycle-input", MFD_CLOEXEC);
    } else if (S_ISREG(status.st_mode)) {
        input.kept = input.source;
        input.start = lseek(input.source, 0, SEEK_CUR);
        input.size = status.st_size;
        input.is_complete = true;
    }
    pthread_atfork(lock, unlock, close_relays_in_child);
}

bool percycle_input_remember(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, remember);
    return input.is_stream;
}

/* Passes on the stream's first bytes and leaves them in it, so that a reader who never reads takes nothing. */
static ssize_t peek(struct relay *relay, char *bytes) {
    ssize_t count = tee(input.source, relay->pipe, PIPE_BUF, SPLICE_F_NONBLOCK);
    if (count < 0 && errno == EINVAL) {
        count = recv(input.source, bytes, PIPE_BUF, MSG_PEEK | MSG_DONTWAIT);
        count = count > 0 ? write(relay->pipe, bytes, (size_t)count) : count;
    }
    relay->position += count > 0 ? count : 0;
    return count;
}

static ssize_t keep_more(char *bytes) {
    ssize_t count = read(input.source, bytes, CHUNK_BYTES);
    /* To go on would measure a part of the input as if it were the whole. */
    if (count > 0 && pwrite(input.kept, bytes, (size_t)count, input.size) != count) {
        percycle_say(program_invocation_short_name, "cannot keep standard input for the workers; give it as a file");
        _exit(2);
    }
    input.size += count > 0 ? count : 0;
    return count;
}

enum progress { MOVED, STARVED, FINISHED };

/* The relay's pipe has room, and the caller holds the lock. */
static enum progress move_bytes(struct relay *relay, char *bytes) {
    if (relay->position < input.size) {
        ssize_t count = pread(input.kept, bytes, PIPE_BUF, relay->position);
        if (count <= 0 || write(relay->pipe, bytes, (size_t)count) != count)
            return FINISHED;
        relay->position += count;
        return MOVED;
    }
    if (input.is_complete)
        return FINISHED;
    if (poll(&(struct pollfd){.fd = input.source, .events = POLLIN}, 1, 0) <= 0)
        return STARVED;
    ssize_t count = relay->position == 0 ? peek(relay, bytes) : keep_more(bytes);
    input.is_complete = count == 0 || (count < 0 && errno != EAGAIN && errno != EPIPE);
    return MOVED;
}

/* The caller holds the lock. */
static void end_relay(struct relay *relay) {
    struct relay **link = &input.relays;
    while (*link != relay)
        link = &(*link)->next;
    *link = relay->next;
    close(relay->pipe);
    free(relay);
}

static void *run_relay(void *argument) {
    struct relay *relay = argument;
    char bytes[CHUNK_BYTES];
    for (enum progress progress = MOVED; progress != FINISHED;) {
        struct pollfd ends[] = {{.fd = relay->pipe, .events = POLLOUT}, {.fd = input.source, .events = POLLIN}};
        /* Another relay may take what this one waits for, so the wait has a limit. */
        if (progress == STARVED) {
            ends[0].events = 0;
            poll(ends, 2, LOOK_AGAIN_MS);
            ends[0].events = POLLOUT;
        }
        if (poll(ends, 1, -1) <= 0)
            continue;
        lock();
        progress = ends[0].revents & (POLLERR | POLLNVAL) ? FINISHED : move_bytes(relay, bytes);
        if (progress == FINISHED)
            end_relay(relay);
        unlock();
    }
    return NULL;
}

/* The thread takes none of the program's signals. Returns 0 or an errno. */
static int start_thread(struct relay *relay) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_relay, relay);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_detach(thread);
    return error;
}

/* The caller holds the lock. */
static int open_relay(void) {
    int ends[2];
    struct relay *relay = malloc(sizeof *relay);
    if (!relay || pipe2(ends, O_CLOEXEC) != 0) {
        free(relay);
        return -1;
    }
    /* A pipe of one page has room again only when its reader has taken everything. */
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BUF);
    *relay = (struct relay){ends[1], input.start, input.relays};
    input.relays = relay;
    int error = start_thread(relay);
    if (!error)
        return ends[0];
    end_relay(relay);
    close(ends[0]);
    errno = error;
    return -1;
}

/* A duplicate would share its position with every other. */
static int open_kept_again(void) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", input.kept);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        lseek(fd, input.start, SEEK_SET);
    return fd;
}

int percycle_input_open(void) {
    percycle_input_remember();
    if (input.source < 0)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input.kept < 0 && !input.is_stream)
        return fcntl(input.source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    lock();
    int fd = input.is_complete ? open_kept_again() : -1;
    if (fd < 0)
        fd = open_relay();
    unlock();
    return fd;
}

bool percycle_input_rewind(void) {
    percycle_input_remember();
    int fd = input.source < 0 ? -1 : percycle_input_open();
    if (fd < 0)
        return false;
    bool is_replaced = dup2(fd, STDIN_FILENO) >= 0;
    close(fd);
    return is_replaced;
}

static bool is_standard_stream(const struct stat *file) {
    struct stat status;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino)
            return true;
    return false;
}

static bool names_pipe_to_read(const char *path) {
    /* The link /dev/fd/N has the permissions of its descriptor. */
    struct stat file, link;
    return stat(path, &file) == 0 && S_ISFIFO(file.st_mode) && !is_standard_stream(&file) && lstat(path, &link) == 0 &&
           (link.st_mode & S_IRUSR);
}

bool percycle_input_check_argument(const char *argument, struct problem *problem) {
    const char *sign = strchr(argument, '=');
    return !(names_pipe_to_read(argument) || (sign && names_pipe_to_read(sign + 1))) ||
           PROBLEM(problem, "'%s' names a pipe, which not every worker could read; use a file or standard input",
                   argument);
}
