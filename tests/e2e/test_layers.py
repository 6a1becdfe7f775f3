"""The layer check on trees with planted includes, and what the built libraries hold."""

import re
import sys

from support import BUILD, SOURCE, Case, main

LAYERS = """# A comment.
harness/cli         command
harness/main        main
harness/runtime     library
harness/gpu/hsa     library
harness/gpu/opencl  library
harness/gpu         library
results/compare     command
results/model       library
counters            library
base                library
"""
FOLDERS = re.findall(r"(?m)^[a-z/]+", LAYERS) + ["harness/include", "kernels", "kernels/dot", "bench", "bench/figures"]


class Includes(Case):
    def setUp(self):
        super().setUp()
        self.write("cmake/layers.txt", LAYERS)
        for header in (*(f"{folder}/own.h" for folder in FOLDERS), "counters/ticks.h", "harness/include/public.h"):
            self.write(header, "#include <stdio.h>\n")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def check(self, status):
        script = SOURCE / "scripts/check_layers.py"
        return self.run_program(sys.executable, "-B", script, ".", status=status).stderr.splitlines()

    def test_what_the_layers_allow_passes(self):
        for folder, headers in {
            "harness/cli": ["harness/runtime/own.h", "results/compare/own.h", "counters/own.h", "../gpu/own.h"],
            "harness/gpu/hsa": ["harness/gpu/own.h", "harness/gpu/hsa/own.h"],
            "results/compare": ["results/model/own.h", "base/own.h"],
            "base": [],
            "harness/include": [],
            "kernels/dot": ["kernels/own.h"],
            "bench": ["kernels/dot/own.h"],
            "bench/figures": ["bench/own.h", "counters/ticks.h"],
        }.items():
            lines = [f'#include "{header}"' for header in (*headers, "own.h", "public.h")] + ["#include <public.h>"]
            self.write(f"{folder}/fine.c", "\n".join(lines))
        self.write("base/comments.c", '/*\n#include "counters/own.h"\n*/\n// #include "counters/own.h"\n')
        self.assertEqual(self.check(0), [])

    def test_each_violation_is_named_with_its_line_and_both_folders(self):
        planted = [
            ("base", '"counters/own.h"', "counters", "points up"),
            ("base", "<counters/own.h>", "counters", "points up"),
            ("base", '"../counters/own.h"', "counters", "points up"),
            ("base", "<../runtime/own.h>", "harness/runtime", "points up"),
            ("harness/gpu", '"hsa/own.h"', "harness/gpu/hsa", "points up"),
            ("harness/runtime", '"results/compare/own.h"', "results/compare", "only the command"),
            ("harness/main", '"results/compare/own.h"', "results/compare", "only the command"),
            ("results/model", '"counters/own.h"', "counters", "nothing of each other"),
            ("counters", '"results/model/own.h"', "results/model", "nothing of each other"),
            ("harness/gpu/hsa", '"../opencl/own.h"', "harness/gpu/opencl", "back ends"),
            ("harness/gpu/opencl", '"harness/gpu/hsa/own.h"', "harness/gpu/hsa", "back ends"),
            ("harness/cli", '"kernels/own.h"', "kernels", "not in cmake/layers.txt"),
            ("harness/include", '"base/own.h"', "base", "may include only"),
            ("kernels/dot", '"bench/own.h"', "bench", "may include only"),
            ("kernels", '"base/own.h"', "base", "may include only"),
            ("bench", '"counters/ticks.h"', "counters", "may include only"),
            ("bench/figures", '"counters/own.h"', "counters", "may include only"),
        ]
        for index, (folder, header, _, _) in enumerate(planted):
            self.write(f"{folder}/{index}.h", f'/* Two\n lines. */\nchar *s = "/*";\n # include {header} /* Why. */\n')
        found = self.check(1)
        self.assertEqual(len(found), len(planted), found)
        for index, (folder, _, other, rule) in enumerate(planted):
            pattern = rf"(?m)^{folder}/{index}\.h:4: {folder} includes .* of {other}: .*{rule}"
            self.assertRegex("\n".join(found), pattern)

    def test_a_folder_that_the_list_lacks_is_named(self):
        names = ("base/deep/a.h", "counters/deep/a.c", "harness/a.c", "results/new/a.c")
        for name in (*names, "results/reference/a.json"):
            self.write(name, "")
        expected = [f"{name}:1: {name.rpartition('/')[0]} is not in cmake/layers.txt" for name in names]
        self.assertEqual(self.check(1), expected)

    def test_a_bad_line_of_the_list_is_named(self):
        for line in ("results/new", "results/new libary", "base library"):
            self.write("cmake/layers.txt", f"{LAYERS}{line}\n")
            self.assertRegex(self.check(1)[0], r"^cmake/layers.txt:12: ")


class Libraries(Case):
    def symbols(self, *arguments):
        return set(re.findall(r"(?m)^([^\s@]+)\S* [A-Za-z] ", self.run_program("nm", "-P", *arguments).stdout))

    def test_they_neither_hold_nor_call_a_function_of_the_command(self):
        command = self.symbols("--extern-only", "--defined-only", BUILD / "harness/libpercycle_command.a")
        self.assertIn("main", command)
        for library in ("libpercycle.so", "libpercycle.a"):
            held = self.symbols(BUILD / library)
            self.assertTrue(held - self.symbols("-D", BUILD / "libpercycle.so"), "its hidden functions are stripped")
            self.assertEqual(held & command, set(), library)

    def test_ab_comparing_and_the_readers_are_the_commands(self):
        """The test above would pass if the list gave these folders to the library."""
        folders = re.findall(r"(?m)^(\S+) +command$", (SOURCE / "cmake/layers.txt").read_text())
        expected = {"harness/ab", "results/compare", "results/formats/comparison", "results/formats/input"}
        self.assertLessEqual(expected, set(folders))


if __name__ == "__main__":
    main()
