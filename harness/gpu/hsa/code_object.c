#include "harness/gpu/hsa/code_object.h"

#include "harness/gpu/hsa/elf_check.h"
#include "harness/gpu/hsa/target.h"

#include <string.h>

/* Far above what a compiler writes. They keep a damaged count from becoming a vast allocation. */
enum { MOST_ARGUMENTS = 1 << 12, MOST_KERNARG_BYTES = 1 << 24 };

struct reader {
    struct message_pack pack;
    struct arena *arena;
};

static bool is(struct span key, const char *name) {
    return key.size == strlen(name) && memcmp(key.bytes, name, key.size) == 0;
}

static const char *read_text(struct reader *reader) {
    struct span text = percycle_unpack_text(&reader->pack);
    char *copy = text.size ? percycle_arena_alloc(reader->arena, text.size + 1) : NULL;
    return copy ? memcpy(copy, text.bytes, text.size) : "";
}

static struct object_argument read_argument(struct reader *reader) {
    struct message_pack *pack = &reader->pack;
    struct object_argument argument = {.kind = "", .type = "", .offset = UINT32_MAX, .pointee_alignment = 16};
    for (size_t left = percycle_unpack_map(pack); left > 0; left--) {
        struct span key = percycle_unpack_text(pack);
        if (is(key, ".value_kind"))
            argument.kind = read_text(reader);
        else if (is(key, ".type_name"))
            argument.type = read_text(reader);
        else if (is(key, ".offset"))
            argument.offset = percycle_unpack_number(pack);
        else if (is(key, ".size"))
            argument.size = percycle_unpack_number(pack);
        else if (is(key, ".pointee_align"))
            argument.pointee_alignment = percycle_unpack_number(pack);
        else
            percycle_unpack_and_drop(pack);
    }
    return argument;
}

static void read_arguments(struct reader *reader, struct object_kernel *kernel) {
    size_t count = percycle_unpack_array(&reader->pack);
    kernel->arguments =
        count <= MOST_ARGUMENTS ? percycle_arena_alloc(reader->arena, (count + 1) * sizeof *kernel->arguments) : NULL;
    reader->pack.failed |= !kernel->arguments;
    kernel->argument_count = kernel->arguments ? count : 0;
    for (size_t i = 0; i < kernel->argument_count; i++)
        kernel->arguments[i] = read_argument(reader);
}

static void read_required_group(struct message_pack *pack, uint32_t group[GPU_DIMENSIONS]) {
    if (percycle_unpack_array(pack) != GPU_DIMENSIONS)
        pack->failed = true;
    for (size_t axis = 0; axis < GPU_DIMENSIONS; axis++)
        group[axis] = percycle_unpack_number(pack);
}

static bool makes_sense(const struct object_kernel *kernel) {
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const struct object_argument *argument = &kernel->arguments[i];
        if (!*argument->kind || (uint64_t)argument->offset + argument->size > kernel->kernarg_bytes ||
            __builtin_popcount(argument->pointee_alignment) != 1)
            return false;
    }
    return *kernel->name && *kernel->symbol && kernel->largest_group > 0 && kernel->kernarg_bytes <= MOST_KERNARG_BYTES;
}

static void read_kernel(struct reader *reader, struct code_object *object) {
    struct message_pack *pack = &reader->pack;
    struct object_kernel kernel = {.name = "", .symbol = ""};
    for (size_t left = percycle_unpack_map(pack); left > 0 && !pack->failed; left--) {
        struct span key = percycle_unpack_text(pack);
        if (is(key, ".name"))
            kernel.name = read_text(reader);
        else if (is(key, ".symbol"))
            kernel.symbol = read_text(reader);
        else if (is(key, ".args"))
            read_arguments(reader, &kernel);
        else if (is(key, ".kernarg_segment_size"))
            kernel.kernarg_bytes = percycle_unpack_number(pack);
        else if (is(key, ".max_flat_workgroup_size"))
            kernel.largest_group = percycle_unpack_number(pack);
        else if (is(key, ".reqd_workgroup_size"))
            read_required_group(pack, kernel.required_group);
        else if (is(key, ".uses_dynamic_stack"))
            kernel.has_dynamic_stack = percycle_unpack_flag(pack);
        else
            percycle_unpack_and_drop(pack);
    }
    pack->failed |= !makes_sense(&kernel);
    if (!pack->failed)
        ARENA_APPEND(reader->arena, object->kernels, kernel);
}

static bool read_note(struct span note, struct arena *arena, struct code_object *object) {
    struct reader reader = {{note, false}, arena};
    for (size_t left = percycle_unpack_map(&reader.pack); left > 0; left--) {
        struct span key = percycle_unpack_text(&reader.pack);
        if (is(key, "amdhsa.target"))
            object->target = percycle_without_triple(read_text(&reader));
        else if (is(key, "amdhsa.kernels"))
            for (size_t count = percycle_unpack_array(&reader.pack); count > 0; count--)
                read_kernel(&reader, object);
        else
            percycle_unpack_and_drop(&reader.pack);
    }
    return !reader.pack.failed && *object->target;
}

bool percycle_read_code_object(percycle_gpu_object file, struct arena *arena, struct code_object *object,
                               struct problem *problem) {
    if (!file.bytes || file.size == 0)
        return PROBLEM(problem, "is empty");
    struct amdgpu_elf elf = {.arena = arena};
    bool ok = percycle_check_amdgpu_elf((struct span){file.bytes, file.size}, &elf, problem);
    *object = (struct code_object){.version = elf.version, .target = ""};
    for (size_t i = 0; ok && i < elf.metadata.count; i++)
        ok = read_note(elf.metadata.items[i], arena, object) ||
             PROBLEM(problem, "is damaged: its metadata note makes no sense");
    return arena->failed ? PROBLEM(problem, "cannot be read: out of memory") : ok;
}

const struct object_kernel *percycle_find_object_kernel(const struct code_object *object, const char *name) {
    for (size_t i = 0; i < object->kernels.count; i++)
        if (strcmp(object->kernels.items[i].name, name) == 0 || strcmp(object->kernels.items[i].symbol, name) == 0)
            return &object->kernels.items[i];
    return NULL;
}
