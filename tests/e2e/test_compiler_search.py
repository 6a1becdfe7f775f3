"""The search for an AMDGPU compiler in a build folder that outlives an install. The compilers are stand-ins."""

import os
import shutil

from support import SOURCE, Case, main

CMAKE = os.environ["CMAKE"]

# Only the folder `bin` is searched, so the machine's own compilers stay out. ROCm's is named by its whole path.
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user NONE)
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH OFF)
set(CMAKE_PROGRAM_PATH "${{CMAKE_SOURCE_DIR}}/bin")
include("{source}/cmake/PercycleAddGpuProgram.cmake")
percycle_add_code_objects(objects "${{CMAKE_BINARY_DIR}}" "${{CMAKE_SOURCE_DIR}}/kernel.cl" "gfx90a;gfx1100" 4 "")
add_custom_target(objects ALL DEPENDS ${{objects}})
"""

# Each tool copies the object that it is given, if any, to its output, and adds its own name.
TOOL = """#!/bin/sh
case "$*" in *{unknown}*) exit 1 ;; esac
while [ "$1" != -o ]; do
    case $1 in *.o) input=$1 ;; esac
    shift
done
{{ cat "${{input:-/dev/null}}"; echo {name}; }} >"$2"
"""


class CompilerSearch(Case):
    def setUp(self):
        super().setUp()
        if shutil.which("/opt/rocm/llvm/bin/clang"):
            self.skipTest("ROCm's clang would be preferred to the stand-ins")
        (self.folder / "bin").mkdir()
        (self.folder / "kernel.cl").touch()
        (self.folder / "CMakeLists.txt").write_text(PROJECT.format(source=SOURCE))

    def install(self, release, link, unknown="gfx9999"):
        """As Debian does it: a folder for each release, and a link to its clang on the path."""
        home = self.folder / f"llvm-{release}"
        home.mkdir()
        for tool in ("clang", "ld.lld"):
            (home / tool).write_text(TOOL.format(name=f"{tool}-{release}", unknown=unknown))
            (home / tool).chmod(0o755)
        (self.folder / "bin" / link).symlink_to(home / "clang")

    def build(self, *options):
        """Returns the tools that made each GPU's code object."""
        self.run_program(CMAKE, "-S", ".", "-B", "build", *options, ROCM_PATH=self.folder)
        self.run_program(CMAKE, "--build", "build")
        return {path.stem: path.read_text().split() for path in self.folder.glob("build/*.hsaco")}

    def test_a_compiler_that_is_installed_later_takes_over(self):
        self.assertEqual(self.build(), {})
        self.install(14, "clang", unknown="gfx1100")
        self.assertEqual(self.build(), {"gfx90a": ["clang-14", "ld.lld-14"]})
        self.install(15, "clang-15")
        self.assertEqual(self.build(), dict.fromkeys(("gfx90a", "gfx1100"), ["clang-15", "ld.lld-15"]))

    def test_a_named_clang_stays_and_its_linker_follows_it(self):
        self.install(14, "clang")
        self.build("-DPERCYCLE_AMDGPU_CLANG=clang")
        self.install(15, "clang-15")
        self.assertEqual(self.build()["gfx90a"], ["clang-14", "ld.lld-14"])
        self.assertEqual(self.build("-DPERCYCLE_AMDGPU_CLANG=clang-15")["gfx90a"], ["clang-15", "ld.lld-15"])

    def test_a_named_linker_stays_until_it_is_removed(self):
        self.install(14, "clang")
        self.build(f"-DPERCYCLE_AMDGPU_LLD={self.folder}/llvm-14/ld.lld")
        self.install(15, "clang-15")
        self.assertEqual(self.build()["gfx90a"], ["clang-15", "ld.lld-14"])
        self.assertEqual(self.build("-UPERCYCLE_AMDGPU_*")["gfx90a"], ["clang-15", "ld.lld-15"])


if __name__ == "__main__":
    main()
