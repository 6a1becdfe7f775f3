"""percycle_add_gpu_program, in a small project of a user's."""

import os
import shutil

from support import SOURCE, Case, main, skip_all

CMAKE = os.environ["CMAKE"]
KERNEL = 'kernel void fill(global int *x) { x[get_global_id(0)] = VALUE; } /* "quoted" \\ ??/ ; é */\r\n'

# It writes each part of the program to a file.
MAIN = r"""
#include <percycle/gpu_program.h>
#include <fstream>
#include <string>
extern "C" const percycle_gpu_program kernels;
int main() {
    std::ofstream("name") << kernels.name;
    std::ofstream("source") << kernels.source;
    std::ofstream("options") << kernels.options;
    const percycle_gpu_object *object = kernels.objects;
    for (size_t i = 0; i < kernels.object_count; i++, object++)
        std::ofstream("object" + std::to_string(i)).write((const char *)object->bytes, object->size);
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user CXX)
add_library(percycle::percycle INTERFACE IMPORTED)
target_include_directories(percycle::percycle INTERFACE "{source}/harness/include")
include("{source}/cmake/PercycleAddGpuProgram.cmake")
add_executable(user main.cpp)
add_subdirectory("gpu code")
"""


class GpuProgram(Case):
    def configure(self, arguments, *definitions, status=0):
        (self.folder / "gpu code").mkdir(exist_ok=True)
        self.kernel = self.folder / "gpu code/my fill.cl"
        self.kernel.write_bytes(KERNEL.encode("utf-8-sig"))
        (self.folder / "main.cpp").write_text(MAIN)
        (self.folder / "CMakeLists.txt").write_text(PROJECT.format(source=SOURCE))
        (self.folder / "gpu code/CMakeLists.txt").write_text(
            f'percycle_add_gpu_program(user kernels "my fill.cl" {arguments})'
        )
        return self.run_program(CMAKE, "-S", ".", "-B", "build", *definitions, status=status)

    def build_objects(self):
        self.run_program(CMAKE, "--build", "build")
        self.run_program("build/user")
        return [path.read_bytes() for path in sorted(self.folder.glob("object*"))]

    def test_the_text_the_options_and_an_object_for_each_known_target_are_embedded(self):
        done = self.configure(
            'OPTIONS "-DVALUE=1 + 2" -cl-mad-enable CODE_OBJECT_VERSION 5',
            "-DPERCYCLE_AMDGPU_TARGETS=gfx90a:xnack+;gfx1;gfx90a:xnack-",
        )
        self.assertRegex(done.stdout, "left out.*: gfx1\n")
        objects = self.build_objects()
        self.assertEqual((self.folder / "name").read_text(), "my fill.cl")
        self.assertEqual((self.folder / "source").read_bytes(), KERNEL.encode())
        self.assertEqual((self.folder / "options").read_text(), '-D"VALUE=1 + 2" -cl-mad-enable')
        self.assertEqual([code[8] + 2 for code in objects], [5, 5])
        self.assertIn(b"gfx90a:xnack+", objects[0])
        self.assertIn(b"gfx90a:xnack-", objects[1])

        self.kernel.write_text(KERNEL.replace("fill", "edited"))
        self.assertIn(b"edited.kd", self.build_objects()[0])

        for call, cause in (("exp(1.0f * *x)", "undefined .*exp"), ('printf("x")', "printf is not available")):
            self.kernel.write_text(KERNEL.replace("VALUE", call))
            self.assertRegex(self.run_program(CMAKE, "--build", "build", status=2).stderr, cause)

    def test_without_a_compiler_there_is_the_text_alone(self):
        self.assertIn("no code objects", self.configure("", "-DPERCYCLE_AMDGPU_CLANG=/absent").stdout)
        self.assertEqual(self.build_objects(), [])
        self.assertEqual((self.folder / "source").read_bytes(), KERNEL.encode())

    def test_wrong_arguments_are_named(self):
        for arguments, cause in (("CODE_OBJECT_VERSION 3", "4 or 5"), ("second.cl", "second.cl")):
            self.assertIn(cause, self.configure(arguments, status=1).stderr)


if __name__ == "__main__":
    if not any(shutil.which(f"ld.lld-{release}") and shutil.which(f"clang-{release}") for release in range(15, 31)):
        skip_all("it needs clang and lld 15 or later")
    main()
