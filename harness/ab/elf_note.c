#include "harness/ab/builds.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* <percycle/bench.h> writes this note. */
#define NOTE_OWNER "percycle"
enum { NOTE_TYPE = 1 };

/* Real programs have a handful of notes. This bounds the time that a damaged file takes. */
enum { MOST_NOTES = 1000 };

static bool read_at(int fd, void *into, size_t size, uint64_t offset) {
    return pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t padded(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static bool segment_has_note(int fd, const ElfW(Phdr) * segment) {
    uint64_t alignment = segment->p_align == 8 ? 8 : 4, at = 0;
    ElfW(Nhdr) note;
    for (int i = 0; i < MOST_NOTES && at < segment->p_filesz && read_at(fd, &note, sizeof note, segment->p_offset + at);
         i++) {
        char owner[sizeof NOTE_OWNER];
        if (note.n_type == NOTE_TYPE && note.n_namesz == sizeof owner &&
            read_at(fd, owner, sizeof owner, segment->p_offset + at + sizeof note) &&
            memcmp(owner, NOTE_OWNER, sizeof owner) == 0)
            return true;
        at += padded(sizeof note + note.n_namesz, alignment) + padded(note.n_descsz, alignment);
    }
    return false;
}

/* It goes by the program headers, which survive any stripping. */
static bool has_note(int fd) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof segment)
        return false;
    for (size_t i = 0; i < header.e_phnum && read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
         i++)
        if (segment.p_type == PT_NOTE && segment_has_note(fd, &segment))
            return true;
    return false;
}

enum file_kind percycle_file_kind(const char *path) {
    struct stat status;
    char start[2];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    enum file_kind kind = FILE_OTHER;
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && read_at(fd, start, sizeof start, 0))
        kind = memcmp(start, "#!", 2) == 0 ? FILE_SCRIPT : has_note(fd) ? FILE_BENCH_BINARY : FILE_OTHER;
    if (fd >= 0)
        close(fd);
    return kind;
}
