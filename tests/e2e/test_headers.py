"""The public headers under each compiler and language."""

import re
import shutil

from support import LINK, QUICK, SOURCE, STRICT, Case, main

ALL_COMPILERS = (
    ["gcc", "-std=c11"],
    ["clang", "-std=c11"],
    ["g++", "-xc++", "-std=c++14"],
    ["g++", "-xc++", "-std=c++20"],
    ["clang++", "-xc++", "-std=c++17"],
    ["clang++", "-xc++", "-std=c++20"],
)
COMPILERS = [command for command in ALL_COMPILERS if shutil.which(command[0])]


class Headers(Case):
    def compile_text(self, compiler, text, *flags, status=0):
        (self.folder / "code.c").write_text(text + "\n")
        return self.run_program(*compiler, *STRICT, "code.c", *flags, status=status)

    def test_the_macros_keep_control_flow_and_evaluate_once(self):
        for compiler in ALL_COMPILERS:
            for level in ("-O0", "-O2"):
                with self.subTest(compiler=compiler, level=level):
                    if compiler not in COMPILERS:
                        self.skipTest(f"it needs both gcc and clang, and there is no {compiler[0]}")
                    self.run_program(*compiler, *STRICT, level, SOURCE / "tests/programs/macros.c", *LINK)
                    rows = self.profile("./a.out")
                    expected = {
                        "continue": 5,
                        "break": 3,
                        "return": 1,
                        "if": 1,
                        "goto": 1,
                        "once": 1,
                        "named": 1,
                        "named > nested": 1,
                        "scope": 1,
                        "scope > second scope": 1,
                        "last": 1,
                    }
                    if "++" in compiler[0]:
                        expected.update({"throw": 1, "throw > functor": 1, "catch": 1})
                    self.assertEqual({name: row["calls"] for name, row in rows.items()}, expected)
                    self.assertEqual([rows["once"][key] for key in ("bytes_read", "ops", "bytes_written")], [3, 2, 1])
                    self.assertEqual(self.done.stdout + self.done.stderr, "")

    def test_the_end_of_a_region_is_not_bound_lazily(self):
        for compiler in COMPILERS:
            self.run_program(*compiler, *STRICT, "-O2", SOURCE / "tests/consumer/regions.c", *LINK)
            self.assertNotRegex(self.run_program("readelf", "-rW", "a.out").stdout, r"JUMP_SLOT.* percycle_end")

    def test_disabled_regions_leave_nothing_to_link(self):
        for compiler in COMPILERS:
            self.run_program(*compiler, *STRICT, "-DPERCYCLE_DISABLE", SOURCE / "tests/programs/macros.c")
            done = self.run_program("./a.out")
            self.assertEqual(done.stdout + done.stderr, "")

    def test_barriers_cost_nothing_and_keep_the_work(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                self.run_program(*compiler, *STRICT, "-O0", "-c", SOURCE / "tests/programs/barriers.c")
                assembly = self.run_program(
                    *compiler, *STRICT, "-O2", "-fcf-protection=none", "-S", "-o-", SOURCE / "tests/programs/barriers.c"
                ).stdout
                bodies = dict(re.findall(r"(?ms)^(\w+):(.*?)\.cfi_endproc", assembly))
                self.assertEqual(len(re.findall(r"(?m)^\t[a-z]", bodies["costs_nothing"])), 1, bodies["costs_nothing"])
                self.assertNotRegex(bodies["copies_nothing"], "memcpy|rep |movups|ldp")
                self.assertEqual(bodies["calls_twice"].count("pure_function"), 2)

    def test_each_header_stands_alone_and_short_names_can_be_hidden(self):
        for compiler in COMPILERS:
            for header in (SOURCE / "harness/include/percycle").iterdir():
                self.compile_text(compiler, f"#include <percycle/{header.name}>\nextern int some;\n", "-fsyntax-only")
            self.compile_text(
                compiler,
                """
                #include <percycle.h>
                static void PROFILE(void) {} static void PROFILE_SCOPE(void) {} static void PROFILE_LOOP(void) {}
                static void BENCH(void) { PERCYCLE_PROFILE("twin", PROFILE()); PROFILE_SCOPE(); PROFILE_LOOP(); }
                PERCYCLE_BENCH(BENCH) { PERCYCLE_PROFILE_LOOP(BENCH()); }
                PERCYCLE_BENCH(axes, "n=1", "m=2") { PERCYCLE_PROFILE_LOOP(BENCH(), 1, 2.0); }
                """,
                "-DPERCYCLE_NO_SHORT_NAMES",
                "-O2",
                "-c",
            )

    def test_a_jump_past_a_scope_does_not_compile(self):
        for compiler in COMPILERS:
            done = self.compile_text(
                compiler,
                """
                #include <percycle.h>
                int f(int x) { if (x) goto in; { PROFILE_SCOPE("s"); in: return 1; } }
                """,
                "-fsyntax-only",
                status=1,
            )
            self.assertIn("jump", done.stderr)

    def test_link_time_optimisation_keeps_the_source_order(self):
        self.compile_text(
            ["gcc"],
            "#include <percycle.h>\nBENCH(z) {}\nBENCH(a) {}\nBENCH(m) {}\n",
            "-O2",
            "-flto",
            "-Wl,--gc-sections",
            "-lpercycle-main",
            *LINK,
        )
        self.assertEqual(self.run_program("./a.out", "--list").stdout, "z\na\nm\n")

    def test_regions_in_an_openmp_loop_count_on_every_thread(self):
        self.compile_text(
            ["gcc"],
            """
            #include <percycle.h>
            int main(void) {
                #pragma omp parallel for schedule(static) num_threads(4)
                for (int i = 0; i < 400; i++) PROFILE("body", (void)0);
            }""",
            "-fopenmp",
            *LINK,
        )
        self.assertEqual(self.profile("./a.out")["body"]["calls"], 400)
        self.assertEqual([thread["rows"][0]["calls"] for thread in self.result["threads"]], [100] * 4)

    def test_a_statement_that_a_comma_has_cut_in_two_is_diagnosed(self):
        start = "#include <percycle.h>\nstatic int a, b[2];\nstatic int f(int x, ...) { return x; }\n"
        cut = ["b[f(0)] = f(2)", "a++", "--a", "a <<= 1", "1, a += 2"]
        whole = ["a == 1", "a <= 1, a >= 1, a != 1", "f(a = 1, \")=\")", "'=' - -1", "(a = 2)", ".5e1"]
        cases = [f"BENCH(c{i}) {{ PROFILE_LOOP(a = f(1, b), {work}); }}\n" for i, work in enumerate(cut + whole)]
        for compiler in COMPILERS:
            with self.subTest(compiler):
                if "++" in compiler[0]:
                    done = self.compile_text(compiler, start + "".join(cases), "-fsyntax-only", status=1)
                    self.assertEqual(len(re.findall("error: .*a comma has ended", done.stderr)), len(cut))
                    self.compile_text(compiler, start + "".join(cases[len(cut):]), "-fsyntax-only")
                else:
                    self.compile_text(compiler, start + "".join(cases), "-lpercycle-main", *LINK)
                    rows = self.bench("./a.out", "--rounds=1", "--budget=1ms", status=3).values()
                    failed = ["a comma has ended" in row.get("error", "") for row in rows]
                    self.assertEqual(failed, [True] * len(cut) + [False] * len(whole))

    def test_cpp_registers_lambdas_and_templates_from_a_table(self):
        for compiler in [each for each in COMPILERS if each[-1] in ("-std=c++14", "-std=c++17")]:
            self.run_program(*compiler, *STRICT, SOURCE / "tests/programs/table_bench.cpp", "-lpercycle-main", *LINK)
            self.assertEqual(
                {name: row["bytes_read"] / row["calls"] for name, row in self.bench("./a.out", *QUICK).items()},
                {"lambda_fast/k=1": 14, "lambda_slower/k=1": 16, "moved": 5, "sum<double>": 32, "with_data": 6},
            )

    def test_the_rows_of_plug_ins_outlive_them(self):
        for label in ("first", "other"):
            self.compile_text(
                ["gcc"],
                f'#include <percycle.h>\nvoid run(void) {{ PROFILE("{label}", (void)0); }}\n',
                "-O2",
                "-shared",
                "-fPIC",
                f"-o{label}.so",
                *LINK,
            )
        self.compile_text(
            ["gcc", "-w"],
            """
            #include <dlfcn.h>
            int main(int argc, char **argv) {
                while (*++argv) { void *p = dlopen(*argv, RTLD_NOW); ((void (*)(void))dlsym(p, "run"))(); dlclose(p); }
            }""",
            "-ldl",
        )
        rows = self.profile("./a.out", "./first.so", "./other.so", "./first.so")
        self.assertEqual({name: row["calls"] for name, row in rows.items()}, {"first": 2, "other": 1})


if __name__ == "__main__":
    main()
