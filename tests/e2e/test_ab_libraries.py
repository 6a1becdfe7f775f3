"""`percycle ab` refuses two sides that load one copy of the library under test, and allows a shared dependency."""

import os
import platform
import shutil
import time
import unittest

from support import BUILD, LINK, PERCYCLE, SOURCE, Case, main, notes_of, parse_json

WIDE = ["--threshold", "150%", "--rounds", "8", "--format", "json"]
KERNEL = "void kernel(void) { for (volatile int i = 0; i < STEPS; i = i + 1) {} }\n"
LINKED = "void kernel(void);\nBENCH(one) { PROFILE_LOOP(kernel()); }\n"
LOAD = '(void (*)(void))dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "kernel")'
IN_SET_UP = f"BENCH(one) {{ void (*kernel)(void) = {LOAD}; PROFILE_LOOP(kernel()); }}\n"
IN_LOOP = f"BENCH(one) {{ void (*kernel)(void) = 0; PROFILE_LOOP(if (!kernel) kernel = {LOAD}; kernel()); }}\n"


class LibraryCase(Case):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()

    def compile(self, name, text, *flags):
        (self.folder / "source.c").write_text(text)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.run_program("cc", "source.c", *flags, "-o", name)
        return self.folder / name

    def library(self, name, steps=500):
        return self.compile(name, KERNEL, "-shared", "-fPIC", f"-DSTEPS={steps}")

    def binary(self, name, library=None, text=LINKED):
        """Each binary has bytes of its own."""
        start = f'#include <dlfcn.h>\n#include <percycle.h>\n#include <stdlib.h>\nchar name[] = "{name}";\n'
        flags = [f"-I{SOURCE}/harness/include", BUILD / "libpercycle-main.a", *LINK, "-ldl"]
        if library:
            flags += [f"-L{library.parent}", f"-l:{library.name}", f"-Wl,--enable-new-dtags,-rpath,{library.parent}"]
        return self.compile(name, start + text, *flags)

    def build(self, side, steps=500):
        return self.binary(f"{side}/bench/bench", self.library(f"{side}/lib/libkernel.so", steps))

    def verdict(self, *arguments, status=0, **variables):
        self.result = parse_json(self.run_program(PERCYCLE, "ab", *arguments, *WIDE, status=status, **variables).stdout)
        return self.result["rows"][0]["verdict"]

    def refused(self, *arguments, cause="not its own copy", **variables):
        self.assert_refused([PERCYCLE, "ab", *arguments, *WIDE], cause, "in its own folder", **variables)


class Refused(LibraryCase):
    def test_a_copied_folder_keeps_its_rpath(self):
        self.build("new")
        shutil.copytree(self.folder / "new", self.folder / "old")
        self.library("new/lib/libkernel.so", 15000)
        for sides in (["new", "old"], *([f"old{below}", f"new{below}"] for below in ("", "/bench", "/bench/bench"))):
            self.refused(*sides, cause=f"loads {self.folder}/new/lib/libkernel.so and not its own copy")
        (self.folder / "script").write_text('#!/bin/bash\nold/bench/bench "$@"\nexit $?\n')
        (self.folder / "script").chmod(0o755)
        self.refused("script", "new/bench/bench")

    def test_a_variable_overrides_each_sides_own_library(self):
        binaries = [self.build("old"), self.build("new", 15000)]
        self.assertEqual(self.verdict("old", "new", status=1), "slower")
        installed = self.library("prefix/lib/libkernel.so")
        for sides in (["old", "new"], binaries):
            self.refused(*sides, LD_LIBRARY_PATH="new/lib")
            self.refused(*sides, LD_PRELOAD=self.folder / "old/lib/libkernel.so")
            self.refused(*sides, LD_LIBRARY_PATH=installed.parent)

    def test_a_binary_that_was_set_aside_loads_the_later_library(self):
        binary = self.build("new")
        (self.folder / "new/CMakeCache.txt").touch()
        aside = [shutil.copy2(binary, self.folder / name) for name in ("bench.old", "new/bench/bench.old")]
        self.assertEqual(self.verdict(aside[0], binary), "same")
        later = time.time() + 5
        os.utime(self.library("new/lib/libkernel.so", 15000), (later, later))
        for copy in aside:
            self.refused(copy, binary, cause="which was built after it")
        self.refused(self.binary("other/bench", self.folder / "new/lib/libkernel.so"), binary, cause="belongs to")

    def build_plugins(self, text):
        for side, steps in (("old", 500), ("new", 15000)):
            self.library(f"{side}/kernel.plugin", steps)
            self.binary(f"{side}/bench", text=text)

    def test_dlopen_in_a_body(self):
        for text in (IN_SET_UP, IN_LOOP):
            self.build_plugins(text)
            for sides in (["old", "new"], ["old/bench", "new/bench"]):
                self.refused(*sides, "--out", "out.json", PLUGIN="new/kernel.plugin")
        self.assertFalse((self.folder / "out.json").exists())
        self.assertEqual(self.verdict("old", "new", status=1, PLUGIN="$ORIGIN/kernel.plugin"), "slower")

    @unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "needs x86-64 or arm64")
    @unittest.skipUnless(shutil.which("valgrind"), "needs Valgrind")
    def test_dlopen_when_instructions_are_counted(self):
        self.build_plugins(IN_LOOP)
        self.refused("old", "new", "--metric", "instructions", PLUGIN="new/kernel.plugin")


class Allowed(LibraryCase):
    def test_a_library_of_which_neither_side_has_a_copy(self):
        library = self.library("dependencies/libkernel.so")
        for folders in (["old", "new"], ["dependencies", "dependencies"]):
            sides = [self.binary(f"{folder}/bench{i}", library) for i, folder in enumerate(folders)]
            self.assertEqual(self.verdict(*sides), "same")
            self.assertIn(f"both sides load {library}", notes_of(self.result))

    def test_a_sysroot_of_another_architecture_holds_no_copy(self):
        shared = self.library("elsewhere/libkernel.so")
        foreign = self.library("old/sysroot/libkernel.so", 7)
        data = foreign.read_bytes()
        foreign.write_bytes(data[:18] + (243).to_bytes(2, "little") + data[20:])  # e_machine becomes RISC-V.
        self.assertEqual(self.verdict(self.binary("old/bench", shared), self.binary("new/bench", shared)), "same")

    def test_a_package_prefix_inside_one_sides_folder(self):
        (self.folder / "new/env/conda-meta").mkdir(parents=True)
        for prefix in ("new/env", "new/vcpkg_installed/x64-linux"):
            library = self.library(f"{prefix}/lib/libkernel.so")
            for side in ("old", "new"):
                self.binary(f"{side}/bench", library)
            self.assertEqual(self.verdict("old", "new"), "same")

    def test_a_build_against_itself(self):
        binary = self.build("new")
        self.library("new/lib/libkernel.so", 600)
        self.library("new/staged/libkernel.so")
        for side in ("new", binary):
            self.assertEqual(self.verdict(side, side), "same")


if __name__ == "__main__":
    main()
