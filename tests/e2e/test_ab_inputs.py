"""Which files `percycle ab` takes for bench binaries, and the paths that it is given."""

import os
import platform
import shutil
import unittest

from support import BUILD, LINK, PERCYCLE, STRICT, Case, main, parse_json, program

BINARY = program("versioned_bench_0")
WIDE = ["--threshold", "150%", "--rounds", "10", "--format", "json"]
BENCH = "#include <percycle.h>\nBENCH(one) { PROFILE_LOOP(for (volatile int i = 0; i < 99; i = i + 1) {}); }\n"
OWN_MAIN = "int main(int argc, char **argv) { return percycle_main(argc, argv); }\n"
STATIC = [BUILD / "libpercycle.a", "-lpfm", "-lhwloc", "-ljson-c", "-lm", "-ldl", "-pthread"]
SMALL = ["-O2", "-flto", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-s"]
LATIN_1 = os.fsdecode(b"caf\xe9")


class InputCase(Case):
    def verdicts(self, *arguments, **variables):
        result = parse_json(self.run_program(PERCYCLE, "ab", *arguments, *WIDE, **variables).stdout)
        return {row["id"]: row["verdict"] for row in result["rows"]}

    def build(self, name, text, *command):
        (self.folder / "source.c").write_text(text)
        (self.folder / name).parent.mkdir(exist_ok=True)
        self.run_program(command[0], *STRICT, "source.c", *command[1:], "-o", name)


class Note(InputCase):
    def test_a_bench_binary_is_known_however_it_was_linked(self):
        for name, text, command in (
            ("library_main", BENCH, ["cc", BUILD / "libpercycle-main.a", *LINK, *SMALL]),
            ("own_main", BENCH + OWN_MAIN, ["cc", *LINK, *SMALL]),
            ("static", BENCH + OWN_MAIN, ["cc", *STATIC, *SMALL]),
            ("cpp", BENCH + OWN_MAIN.replace("percycle_main", "::percycle_main"), ["c++", *LINK]),
        ):
            with self.subTest(name):
                self.build(f"{name}/bench", text, *command)
                self.assertEqual(self.verdicts(name, name), {"one": "same"})

    def test_a_program_that_only_holds_the_words_is_not_run(self):
        words = 'puts("Runs percycle benchmarks"); puts("percycle_main"); return !fopen("was-run", "w");'
        self.build("folder/other", f"#include <stdio.h>\n{BENCH}int main(void) {{ {words} }}\n", "cc", *LINK)
        self.assert_refused([PERCYCLE, "ab", "folder", "folder"], "no percycle bench binary", "rebuilt")
        self.assert_refused([PERCYCLE, "ab", BINARY, "folder/other"], "not linked with percycle::main", "rebuilt")
        self.assertFalse((self.folder / "was-run").exists())

    def test_a_file_that_is_cut_short_is_refused(self):
        for size in (3, 40, 100):
            (self.folder / "cut").write_bytes(BINARY.read_bytes()[:size])
            (self.folder / "cut").chmod(0o755)
            self.assert_refused([PERCYCLE, "ab", BINARY, "cut"], "not a percycle benchmark")

    def test_a_worker_of_another_protocol_is_refused_with_the_remedy(self):
        for version, protocol in (("0.2.0", '"oldest": 1, "newest": 1'), ("9.0.0", '"protocol": 900')):
            greeting = f'{{"is": "percycle worker", {protocol}, "version": "{version}"}}'
            (self.folder / "other").write_text(f"""#!/bin/bash\necho '{greeting}' >&"${{1#*=}}"\n""")
            (self.folder / "other").chmod(0o755)
            self.assert_refused([PERCYCLE, "ab", BINARY, "other"], f"runs percycle {version}", "rebuild it against")


class PathsThatAreNoUtf8(InputCase):
    def test_binaries_and_folders_are_run_under_their_own_names(self):
        (self.folder / f"{LATIN_1}.d/{LATIN_1}").mkdir(parents=True)
        shutil.copy(BINARY, self.folder / LATIN_1)
        shutil.copy(BINARY, self.folder / f"{LATIN_1}.d/bench")
        shutil.copy(program("known_bench"), self.folder / f"{LATIN_1}.d/{LATIN_1}")
        (self.folder / f"{LATIN_1}.d/{LATIN_1}/.percycle-ignore").touch()
        for path in (LATIN_1, f"{LATIN_1}.d"):
            self.assertEqual(self.verdicts(path, path, "--filter", "steady|known"), {"steady": "same"})

    def test_a_library_of_the_other_side_is_noticed(self):
        new = self.folder / LATIN_1
        new.mkdir()
        self.run_program("cc", "-shared", "-x", "c", "/dev/null", "-o", new / "libkernel.so")
        shutil.copy(BINARY, new)
        shutil.copytree(new, self.folder / f"old{LATIN_1}")
        self.assert_refused([PERCYCLE, "ab", f"old{LATIN_1}", new], "not its own", LD_PRELOAD=new / "libkernel.so")

    @unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "needs x86-64 or arm64")
    @unittest.skipUnless(shutil.which("valgrind"), "needs Valgrind")
    def test_instructions_are_counted_in_such_a_folder(self):
        (self.folder / LATIN_1).mkdir()
        binary = shutil.copy(BINARY, self.folder / LATIN_1)
        rows = self.bench(binary, "--count", "--filter", "steady", TMPDIR=self.folder / LATIN_1)
        self.assertGreater(rows["steady"]["events"]["instructions"], 1000)


if __name__ == "__main__":
    main()
