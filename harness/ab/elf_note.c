#include "harness/ab/elf_note.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* <percycle/bench.h> writes this note. */
#define NOTE_OWNER "percycle"
enum { NOTE_TYPE = 1 };

/* Real programs stay far below these, which bound the time and the memory that a damaged file takes. */
enum { MOST_NOTES = 1000, MOST_SEGMENTS = 128, MOST_DYNAMIC_ENTRIES = 4096, MOST_NAME_BYTES = 1 << 28 };

/* This comes from the program headers, which survive any stripping. */
struct elf {
    int fd;
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    uint64_t names_address, names_size;
    bool has_note, has_interpreter, is_pie;
};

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

static void read_dynamic_segment(struct elf *elf, const ElfW(Phdr) * segment) {
    ElfW(Dyn) entry;
    for (size_t i = 0; i < MOST_DYNAMIC_ENTRIES && i < segment->p_filesz / sizeof entry &&
                       read_at(elf->fd, &entry, sizeof entry, segment->p_offset + i * sizeof entry);
         i++) {
        if (entry.d_tag == DT_STRTAB)
            elf->names_address = entry.d_un.d_ptr;
        else if (entry.d_tag == DT_STRSZ)
            elf->names_size = entry.d_un.d_val;
        else if (entry.d_tag == DT_FLAGS_1)
            elf->is_pie = entry.d_un.d_val & DF_1_PIE;
    }
}

static bool read_elf(struct elf *elf) {
    const ElfW(Ehdr) *header = &elf->header;
    if (!read_at(elf->fd, &elf->header, sizeof *header, 0) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        (header->e_type != ET_EXEC && header->e_type != ET_DYN) || header->e_phentsize != sizeof *elf->segments ||
        header->e_phnum > MOST_SEGMENTS ||
        !read_at(elf->fd, elf->segments, header->e_phnum * sizeof *elf->segments, header->e_phoff))
        return false;
    for (const ElfW(Phdr) *segment = elf->segments; segment < elf->segments + header->e_phnum; segment++) {
        elf->has_note |= segment->p_type == PT_NOTE && segment_has_note(elf->fd, segment);
        elf->has_interpreter |= segment->p_type == PT_INTERP;
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic_segment(elf, segment);
    }
    return true;
}

/* Returns where in the file the byte at `address` lies, or 0 if the file does not hold it. */
static uint64_t offset_of(const struct elf *elf, uint64_t address) {
    for (const ElfW(Phdr) *segment = elf->segments; segment < elf->segments + elf->header.e_phnum; segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return segment->p_offset + address - segment->p_vaddr;
    return 0;
}

static bool has_name(const struct elf *elf, const char *text, size_t size) {
    uint64_t offset = offset_of(elf, elf->names_address);
    char *names = offset && elf->names_size && elf->names_size < MOST_NAME_BYTES ? malloc(elf->names_size) : NULL;
    bool has_it =
        names && read_at(elf->fd, names, elf->names_size, offset) && memmem(names, elf->names_size, text, size);
    free(names);
    return has_it;
}

static enum file_kind kind_of_elf(const struct elf *elf) {
    if (elf->header.e_type == ET_DYN && !elf->has_interpreter && !elf->is_pie)
        return !elf->names_size ? FILE_OTHER : elf->has_note ? FILE_BENCH_LIBRARY : FILE_LIBRARY;
    /* A file of separate debug information has the program's headers and notes, and none of its code. */
    if (!offset_of(elf, elf->header.e_entry))
        return FILE_OTHER;
    if (elf->has_note)
        return FILE_BENCH_BINARY;
    /* A program that exports the static library's symbols has the name too, and needs no libpercycle.so. */
    return has_name(elf, "percycle_main", sizeof "percycle_main") &&
                   has_name(elf, "libpercycle.so", strlen("libpercycle.so"))
               ? FILE_OLD_BENCH_BINARY
               : FILE_OTHER;
}

enum file_kind percycle_file_kind(const char *path) {
    struct stat status;
    char start[2];
    struct elf elf = {.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (elf.fd < 0)
        return errno == ENOENT ? FILE_OTHER : FILE_UNREADABLE;
    enum file_kind kind = FILE_OTHER;
    if (fstat(elf.fd, &status) == 0 && S_ISREG(status.st_mode) && read_at(elf.fd, start, sizeof start, 0))
        kind = memcmp(start, "#!", 2) == 0 ? FILE_SCRIPT : read_elf(&elf) ? kind_of_elf(&elf) : FILE_OTHER;
    close(elf.fd);
    return kind;
}

bool percycle_file_links_to(const char *path, const char *text) {
    struct elf elf = {.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (elf.fd < 0)
        return false;
    bool has_it = read_elf(&elf) && has_name(&elf, text, strlen(text));
    close(elf.fd);
    return has_it;
}

static int machine_of(const char *path) {
    struct elf elf = {.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (elf.fd < 0)
        return EM_NONE;
    int machine = read_elf(&elf) ? elf.header.e_machine : EM_NONE;
    close(elf.fd);
    return machine;
}

bool percycle_file_has_machine_of(const char *path, const char *other) {
    return machine_of(path) == machine_of(other);
}
