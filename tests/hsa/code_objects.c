/* Reading code objects from clang, whole and damaged. */
#include "harness/gpu/hsa/code_object.h"
#include "harness/gpu/hsa/message_pack.h"
#include "tests/hsa/programs.h"
#include "tests/unit/unit.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

static struct problem problem;
static struct code_object object;
static struct arena arena;

/* The bytes are put just before a page that cannot be read, at whatever alignment that gives. */
static bool read_object(percycle_gpu_object file) {
    enum { ROOM = 1 << 20 };
    static char *end;
    if (!end) {
        end = (char *)mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
        assert_int_equal(mprotect(end, ROOM, PROT_NONE), 0);
    }
    percycle_arena_free(&arena);
    file.bytes = memcpy(end - file.size, file.bytes, file.size);
    return percycle_read_code_object(file, &arena, &object, &problem);
}

static uint32_t offset_of(const char *kernel_name, const char *kind) {
    const struct object_kernel *kernel = percycle_find_object_kernel(&object, kernel_name);
    assert_non_null(kernel);
    for (size_t i = 0; i < kernel->argument_count; i++)
        if (strcmp(kernel->arguments[i].kind, kind) == 0)
            return kernel->arguments[i].offset;
    return UINT32_MAX;
}

TEST(version_4_gives_each_arguments_place) {
    assert_true(read_object(version_4.objects[1]));
    assert_int_equal(object.version, 4);
    assert_string_equal(object.target, "gfx90a");
    const struct object_kernel *kernel = percycle_find_object_kernel(&object, "test_mixed.kd");
    const uint32_t offsets[] = {0, 8, 16, 20, 24, 32, 40}, sizes[] = {1, 8, 4, 4, 8, 4, 8};
    for (size_t i = 0; i < 7; i++) {
        assert_int_equal(kernel->arguments[i].offset, offsets[i]);
        assert_int_equal(kernel->arguments[i].size, sizes[i]);
    }
    assert_int_equal(kernel->arguments[5].pointee_alignment, 8);
    assert_int_equal(kernel->largest_group, 256);
    assert_int_equal(offset_of("test_hostcall", "hidden_global_offset_x"), 8);
    assert_null(percycle_find_object_kernel(&object, "test"));
}

TEST(version_5_has_its_hidden_arguments_where_llvm_documents_them) {
    assert_true(read_object(version_5.objects[0]));
    assert_int_equal(object.version, 5);
    assert_int_equal(offset_of("test_count", "hidden_block_count_x"), 8);
    assert_int_equal(offset_of("test_count", "hidden_group_size_x"), 8 + 12);
    assert_int_equal(offset_of("test_count", "hidden_grid_dims"), 8 + 64);
    assert_int_equal(offset_of("test_count", "hidden_hostcall_buffer"), UINT32_MAX);
    assert_true(read_object(unoptimised.objects[0]));
    assert_int_equal(offset_of("test_count", "hidden_hostcall_buffer"), 8 + 80);
}

TEST(every_truncation_is_refused) {
    const percycle_gpu_object files[] = {version_4.objects[0], version_5.objects[0]};
    for (size_t i = 0; i < 2; i++)
        for (size_t size = 0; size < files[i].size; size++) {
            assert_false(read_object((percycle_gpu_object){files[i].bytes, size}));
            assert_holds(problem.text, size ? "cut short" : "empty");
        }
}

TEST(no_damaged_byte_leads_outside_the_file) {
    percycle_gpu_object file = edited(version_4.objects[0], NULL, NULL);
    uint8_t *bytes = (uint8_t *)file.bytes;
    size_t refused = 0;
    uint64_t seed = 1;
    for (size_t i = 0; i < file.size; i++) {
        uint8_t flipped = (uint8_t)(1 + 255 * draw(&seed));
        bytes[i] ^= flipped;
        refused += !read_object(file);
        bytes[i] ^= flipped;
    }
    assert_in_range(refused, 500, file.size - 1);
    free(bytes);
}

static void assert_byte_refused(size_t offset, uint8_t value, const char *cause) {
    percycle_gpu_object file = edited(version_5.objects[0], NULL, NULL);
    ((uint8_t *)file.bytes)[offset] = value;
    assert_false(read_object(file));
    assert_holds(problem.text, cause);
    free((void *)file.bytes);
}

TEST(other_files_are_named) {
    assert_byte_refused(0, 'k', "not an ELF file");
    assert_byte_refused(offsetof(Elf64_Ehdr, e_machine), EM_X86_64, "not compiled for amdgcn");
    assert_byte_refused(offsetof(Elf64_Ehdr, e_type), ET_REL, "not linked");
    assert_byte_refused(EI_ABIVERSION, 1, "of version 3");
    assert_byte_refused(offsetof(Elf64_Ehdr, e_shstrndx), 99, "damaged");
    assert_false(read_object((percycle_gpu_object){"__CLANG_OFFLOAD_BUNDLE__", 24}));
    assert_holds(problem.text, "offload bundle");
    assert_false(read_object(edited(version_5.objects[0], "AMDGPU", "NOBODY")));
    assert_holds(problem.text, "no AMDGPU metadata");
    assert_false(read_object(edited(version_5.objects[0], ".kernarg_segment_size", ".kernarg_segment_SIZE")));
    assert_holds(problem.text, "makes no sense");
}

#define PACKED(text) \
    { {(const uint8_t *)(text), sizeof(text) - 1}, false }

TEST(message_pack_of_every_form_is_passed_over) {
    struct message_pack pack = PACKED("\xdc\0\x0b\xc0\xff\xc4\2ab\xc7\1tx\xca"
                                      "1234\xd1"
                                      "12\xd5t12\xd9\1x\xde\0\1\1\x91\2\x80\xcf"
                                      "12345678\xcd\1\2\xc3");
    percycle_unpack_and_drop(&pack);
    assert_int_equal(percycle_unpack_number(&pack), 0x102);
    assert_true(percycle_unpack_flag(&pack) && !pack.failed && pack.rest.size == 0);

    struct message_pack bad[] = {PACKED("\xc1"), PACKED("\xdd\xff\xff\xff\xff\1"), PACKED("\xdb\xff\xff\xff\xffx")};
    for (size_t i = 0; i < 3; i++) {
        percycle_unpack_and_drop(&bad[i]);
        assert_true(bad[i].failed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_4_gives_each_arguments_place),
        cmocka_unit_test(version_5_has_its_hidden_arguments_where_llvm_documents_them),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(no_damaged_byte_leads_outside_the_file),
        cmocka_unit_test(other_files_are_named),
        cmocka_unit_test(message_pack_of_every_form_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
