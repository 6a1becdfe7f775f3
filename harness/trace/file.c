#include "harness/trace/file.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* A lock does not outlive an exec, so an unfinished trace also says who was writing it. */
#define WRITER_ATTRIBUTE "user.percycle.writer"

enum { HIGH_DESCRIPTOR = 700, WRITER_SIZE = 64, MOST_NAMES = 1000 };

/* The process's ID and the time that it started, neither of which an exec changes. */
static void describe_writer(char writer[static WRITER_SIZE]) {
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    char line[1024] = "";
    FILE *stream = fopen("/proc/self/stat", "re");
    const char *at = stream && fgets(line, sizeof line, stream) ? strrchr(line, ')') : NULL;
    if (stream)
        fclose(stream);
    for (int field = 0; at && field < FIELDS_FROM_NAME_TO_START; field++)
        at = strchr(at + 1, ' ');
    snprintf(writer, WRITER_SIZE, "%d %llu", getpid(), at ? strtoull(at, NULL, 10) : 0);
}

/* Returns false if the file is another's. A file system may have neither locks nor attributes. */
static bool reserve(int fd) {
    char ours[WRITER_SIZE], theirs[WRITER_SIZE] = "";
    describe_writer(ours);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    if (fgetxattr(fd, WRITER_ATTRIBUTE, theirs, sizeof theirs - 1) > 0 && strcmp(ours, theirs) == 0)
        return false;
    fsetxattr(fd, WRITER_ATTRIBUTE, ours, strlen(ours), 0);
    return true;
}

/* New descriptors take the lowest number, so a high one is not reused between our check and our write. */
static int adopt(struct trace_file *file, int fd) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return errno;
    file->fd = fcntl(fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (file->fd < 0)
        file->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = file->fd < 0 ? errno : 0;
    close(fd);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return error;
}

static int open_path(struct trace_file *file, int flags) {
    return adopt(file, open(file->path, (file->is_stream ? O_WRONLY : O_RDWR) | O_CLOEXEC | O_NOCTTY | flags, 0666));
}

/* Returns EBUSY if the file is another's. Two processes cannot share a stream, which has no other name to take. */
static int create(struct trace_file *file, const char *path, bool is_one_of_many) {
    struct stat status;
    *file = (struct trace_file){.fd = -1, .is_stream = stat(path, &status) == 0 && !S_ISREG(status.st_mode)};
    snprintf(file->path, sizeof file->path, "%s", path);
    if (file->is_stream)
        return is_one_of_many ? ESPIPE : open_path(file, 0);
    int error = open_path(file, O_CREAT);
    if (error)
        return error;
    if (!reserve(file->fd))
        error = EBUSY;
    else if (ftruncate(file->fd, 0) != 0 || !realpath(path, file->path))
        error = errno;
    if (error)
        close(file->fd);
    return error;
}

/* The first try is the user's name, the second adds the process ID, and later ones add their number too. */
static bool choose_name(char path[static PATH_MAX], const char *pattern, long rank, int try, struct problem *problem) {
    if (try < 2)
        return percycle_path_expand(path, pattern, rank, try > 0, problem);
    char number[16], numbered[PATH_MAX];
    snprintf(number, sizeof number, "%d", try);
    return percycle_path_add_suffix(numbered, pattern, number, problem) &&
           percycle_path_expand(path, numbered, rank, true, problem);
}

bool percycle_trace_file_open(struct trace_file *file, const char *pattern, long rank, bool needs_pid,
                              struct problem *problem) {
    char path[PATH_MAX];
    int error = EBUSY;
    for (int try = needs_pid; error == EBUSY && try < MOST_NAMES; try++) {
        if (!choose_name(path, pattern, rank, try, problem))
            return false;
        error = create(file, path, needs_pid);
    }
    if (error == ESPIPE)
        return PROBLEM(problem, "cannot write %s: a pipe or a device takes the trace of one process only", path);
    return !error || PROBLEM(problem, "cannot write %s: %s", path, strerror(error));
}

static bool is_ours(const struct trace_file *file) {
    struct stat status;
    return fstat(file->fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

void percycle_trace_file_disown(struct trace_file *file) {
    if (is_ours(file))
        close(file->fd);
    file->fd = -1;
}

void percycle_trace_file_close(struct trace_file *file) {
    if (is_ours(file)) {
        fremovexattr(file->fd, WRITER_ATTRIBUTE);
        flock(file->fd, LOCK_UN); /* a child that was forked without the handlers may share it */
    }
    percycle_trace_file_disown(file);
}

int percycle_trace_file_reopen(struct trace_file *file) {
    if (is_ours(file))
        return 0;
    struct trace_file again = *file;
    int error = open_path(&again, O_NONBLOCK);
    if (error)
        return error;
    if (again.device != file->device || again.inode != file->inode) {
        close(again.fd);
        return ESTALE;
    }
    file->fd = again.fd;
    flock(file->fd, LOCK_EX | LOCK_NB);
    return 0;
}

static int write_at(const struct trace_file *file, uint64_t offset, const char *bytes, size_t size) {
    if (!file->is_stream && lseek(file->fd, (off_t)offset, SEEK_SET) < 0)
        return errno;
    return percycle_write_all(file->fd, bytes, size);
}

int percycle_trace_file_put(struct trace_file *file, uint64_t offset, const char *bytes, size_t size) {
    int error = write_at(file, offset, bytes, size);
    if (error == EBADF && !(error = percycle_trace_file_reopen(file)))
        error = write_at(file, offset, bytes, size);
    if (!error && offset + size > file->size)
        file->size = offset + size;
    if (error && !file->is_stream && is_ours(file) && ftruncate(file->fd, (off_t)file->size) != 0)
        return errno;
    return error;
}

int percycle_trace_file_draft(const struct trace_file *file, struct trace_file *draft) {
    struct stat status;
    *draft = (struct trace_file){.fd = -1};
    if (snprintf(draft->path, sizeof draft->path, "%s.draft-XXXXXX", file->path) >= (int)sizeof draft->path)
        return ENAMETOOLONG;
    int error = adopt(draft, mkostemp(draft->path, O_CLOEXEC));
    if (!error && reserve(draft->fd) && fstat(file->fd, &status) == 0)
        fchmod(draft->fd, status.st_mode & 0777);
    return error;
}

int percycle_trace_file_replace(struct trace_file *file, struct trace_file *draft, int error) {
    if (!error && rename(draft->path, file->path) != 0)
        error = errno;
    if (error) {
        unlink(draft->path);
        percycle_trace_file_disown(draft);
        return error;
    }
    percycle_trace_file_disown(file);
    memcpy(draft->path, file->path, sizeof draft->path);
    *file = *draft;
    return 0;
}
