#include "harness/gpu/hsa/elf_check.h"

#include <elf.h>
#include <string.h>

enum { AMDGPU_MACHINE = 224, AMDGPU_HSA_ABI = 64, METADATA_NOTE = 32, OLDEST_VERSION = 4, NEWEST_VERSION = 6 };

struct elf {
    struct span file;
    Elf64_Ehdr header;
};

#define DAMAGED(problem, what) PROBLEM(problem, "is damaged: %s", what)

static bool fits(uint64_t offset, uint64_t size, uint64_t whole) {
    return offset <= whole && size <= whole - offset;
}

static bool check_in_file(const struct elf *elf, uint64_t offset, uint64_t size, const char *what,
                          struct problem *problem) {
    return fits(offset, size, elf->file.size) ||
           PROBLEM(problem, "is cut short or damaged: its %zu bytes do not hold all of %s", elf->file.size, what);
}

/* Entries are copied out, since the file may have any alignment. */
#define ENTRY(type, elf, table, index) \
    (*(type *)memcpy(&(type){0}, (elf)->file.bytes + (table) + (index) * sizeof(type), sizeof(type)))

static Elf64_Shdr section_at(const struct elf *elf, size_t index) {
    return index < elf->header.e_shnum ? ENTRY(Elf64_Shdr, elf, elf->header.e_shoff, index) : (Elf64_Shdr){0};
}

static bool starts_with(struct span file, const char *magic) {
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

static bool check_header(struct elf *elf, unsigned *version, struct problem *problem) {
    if (starts_with(elf->file, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(elf->file, "CCOB"))
        return PROBLEM(problem, "is an offload bundle; unpack it with clang-offload-bundler");
    if (elf->file.size >= SELFMAG && !starts_with(elf->file, ELFMAG))
        return PROBLEM(problem, "is not an ELF file");
    if (!check_in_file(elf, 0, sizeof elf->header, "the ELF header", problem))
        return false;

    const Elf64_Ehdr *header = memcpy(&elf->header, elf->file.bytes, sizeof elf->header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != AMDGPU_MACHINE || header->e_ident[EI_OSABI] != AMDGPU_HSA_ABI)
        return PROBLEM(problem, "was not compiled for amdgcn-amd-amdhsa");
    if (header->e_type != ET_DYN)
        return PROBLEM(problem, "is not linked; link it with ld.lld -shared");
    *version = header->e_ident[EI_ABIVERSION] + 2U;
    if (*version < OLDEST_VERSION || *version > NEWEST_VERSION)
        return PROBLEM(problem, "is of version %u; compile it with -mcode-object-version=4 or 5", *version);
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr) || !header->e_phnum ||
        !header->e_shnum || header->e_version != EV_CURRENT || header->e_ident[EI_VERSION] != EV_CURRENT)
        return DAMAGED(problem, "its ELF header makes no sense");
    return check_in_file(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), "the segment table", problem) &&
           check_in_file(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), "the section table", problem);
}

static bool check_extents(const struct elf *elf, struct problem *problem) {
    uint64_t loaded_end = 0;
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = ENTRY(Elf64_Phdr, elf, elf->header.e_phoff, i);
        if (!check_in_file(elf, segment.p_offset, segment.p_filesz, "a segment", problem))
            return false;
        if (segment.p_type != PT_LOAD)
            continue;
        /* The loader makes one allocation, up to the end of the last segment. */
        if (segment.p_filesz > segment.p_memsz || segment.p_vaddr < loaded_end ||
            __builtin_add_overflow(segment.p_vaddr, segment.p_memsz, &loaded_end))
            return DAMAGED(problem, "its segments overlap");
    }
    for (size_t i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = section_at(elf, i);
        if (section.sh_type != SHT_NOBITS &&
            !check_in_file(elf, section.sh_offset, section.sh_size, "a section", problem))
            return false;
        if (section.sh_flags & SHF_ALLOC && !fits(section.sh_addr, section.sh_size, loaded_end))
            return DAMAGED(problem, "a section lies outside its segments");
    }
    return loaded_end > 0 || DAMAGED(problem, "it has nothing to load");
}

static bool holds_name(const struct elf *elf, size_t table_index, uint32_t offset) {
    Elf64_Shdr table = section_at(elf, table_index);
    return table.sh_type == SHT_STRTAB && offset < table.sh_size &&
           elf->file.bytes[table.sh_offset + table.sh_size - 1] == '\0';
}

static bool is_symbol_table(Elf64_Shdr section) {
    return section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM;
}

static bool check_symbols(const struct elf *elf, Elf64_Shdr table, struct problem *problem) {
    if (table.sh_entsize != sizeof(Elf64_Sym) || table.sh_size % sizeof(Elf64_Sym))
        return DAMAGED(problem, "a symbol table has the wrong size");
    for (size_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = ENTRY(Elf64_Sym, elf, table.sh_offset, i);
        if (!holds_name(elf, table.sh_link, symbol.st_name))
            return DAMAGED(problem, "a symbol's name lies outside its table");
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
            continue;
        Elf64_Shdr home = section_at(elf, symbol.st_shndx);
        if (home.sh_type == SHT_NULL || !fits(symbol.st_value - home.sh_addr, symbol.st_size, home.sh_size))
            return DAMAGED(problem, "a symbol lies outside its section");
    }
    return true;
}

static bool is_loaded(const struct elf *elf, uint64_t address) {
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = ENTRY(Elf64_Phdr, elf, elf->header.e_phoff, i);
        if (segment.p_type == PT_LOAD && fits(address - segment.p_vaddr, sizeof(uint32_t), segment.p_memsz))
            return true;
    }
    return false;
}

static bool check_relocations(const struct elf *elf, Elf64_Shdr table, struct problem *problem) {
    Elf64_Shdr symbols = section_at(elf, table.sh_link);
    if (table.sh_entsize != sizeof(Elf64_Rela) || table.sh_size % sizeof(Elf64_Rela) || !is_symbol_table(symbols) ||
        table.sh_info >= elf->header.e_shnum)
        return DAMAGED(problem, "a relocation table makes no sense");
    for (size_t i = 0; i < table.sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation = ENTRY(Elf64_Rela, elf, table.sh_offset, i);
        if (ELF64_R_SYM(relocation.r_info) >= symbols.sh_size / sizeof(Elf64_Sym) ||
            (table.sh_flags & SHF_ALLOC && !is_loaded(elf, relocation.r_offset)))
            return DAMAGED(problem, "a relocation points outside it");
    }
    return true;
}

static uint64_t padded(uint32_t size) {
    return ((uint64_t)size + 3) / 4 * 4;
}

static bool check_notes(const struct elf *elf, Elf64_Shdr section, struct amdgpu_elf *found, struct problem *problem) {
    static const char owner[] = "AMDGPU";
    for (uint64_t at = 0; fits(at, sizeof(Elf64_Nhdr), section.sh_size);) {
        Elf64_Nhdr note = ENTRY(Elf64_Nhdr, elf, section.sh_offset + at, 0);
        uint64_t name = at + sizeof note, content = name + padded(note.n_namesz);
        if (!fits(content, note.n_descsz, section.sh_size))
            return DAMAGED(problem, "a note lies outside its section");
        const uint8_t *bytes = elf->file.bytes + section.sh_offset;
        if (note.n_type == METADATA_NOTE && note.n_namesz == sizeof owner &&
            memcmp(bytes + name, owner, sizeof owner) == 0)
            ARENA_APPEND(found->arena, found->metadata, (struct span){bytes + content, note.n_descsz});
        at = content + padded(note.n_descsz);
    }
    return true;
}

bool percycle_check_amdgpu_elf(struct span file, struct amdgpu_elf *found, struct problem *problem) {
    struct elf elf = {.file = file};

    if (!check_header(&elf, &found->version, problem) || !check_extents(&elf, problem))
        return false;
    for (size_t i = 0; i < elf.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&elf, i);
        if (!holds_name(&elf, elf.header.e_shstrndx, section.sh_name) || section.sh_link >= elf.header.e_shnum)
            return DAMAGED(problem, "a section's name or link lies outside its table");
        if ((is_symbol_table(section) && !check_symbols(&elf, section, problem)) ||
            (section.sh_type == SHT_RELA && !check_relocations(&elf, section, problem)) ||
            (section.sh_type == SHT_NOTE && !check_notes(&elf, section, found, problem)))
            return false;
    }
    return found->metadata.count > 0 || PROBLEM(problem, "has no AMDGPU metadata note");
}
