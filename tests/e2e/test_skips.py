"""How a skip reaches CTest and scripts/report-skips, in a small project with modules of each outcome."""

import os
import re
import sys
from pathlib import Path

from support import SOURCE, Case, main

CMAKE = Path(os.environ["CMAKE"])
REPORT = SOURCE / "scripts/report-skips"

PASSES = "def test_passes(self): self.assertEqual(1 + 1, 2)"
FAILS = "def test_fails(self): self.assertEqual(1 + 1, 3)"
SKIPS = "def test_skips(self): self.skipTest('it needs mandoc')"
SKIPS_SUBTESTS = """def test_subtests(self):
        for number in range(3):
            with self.subTest(number):
                self.assertEqual(number or self.skipTest('needs two CPUs'), number)"""

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(modules NONE)
enable_testing()
include("{source}/tests/SkippedCases.cmake")
foreach(name IN ITEMS {names})
    add_test(NAME ${{name}} COMMAND "{python}" -B "${{CMAKE_SOURCE_DIR}}/${{name}}.py")
    set_tests_properties(${{name}} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "PYTHONPATH={source}/tests/e2e")
    percycle_show_skipped_cases(${{name}} label)
endforeach()
"""


def module(*methods, ending="support.main()"):
    body = "".join(f"    {method}\n" for method in methods or ["pass"])
    return f"import support\nclass Cases(support.Case):\n{body}{ending}\n"


class Skips(Case):
    def configure(self, **modules):
        for name, text in modules.items():
            (self.folder / f"{name}.py").write_text(text)
        project = PROJECT.format(source=SOURCE, python=sys.executable, names=" ".join(modules))
        (self.folder / "CMakeLists.txt").write_text(project)
        self.run_program(CMAKE, "-S", ".", "-B", "build")

    def ctest(self, *flags, status=0):
        done = self.run_program(CMAKE.with_name("ctest"), "--test-dir", "build", "-j3", *flags, status=status)
        return dict(re.findall(r"Test +#\d+: (\S+) [.* ]+(\w+)", done.stdout))

    def report(self, installed, status):
        """A stand-in for dpkg-query knows of one package."""
        (self.folder / "dpkg-query").write_text(f'#!/bin/sh\ntest "$3" = {installed} && echo installed\n')
        (self.folder / "dpkg-query").chmod(0o755)
        path = f"{self.folder}:{os.environ['PATH']}"
        return self.run_program(REPORT, status=status, BUILD_DIR=self.folder / "build", PATH=path).stdout

    def test_ctest_shows_what_ran_apart_from_what_did_not(self):
        outcomes = {
            "whole": (module(PASSES), "Passed", "Passed"),
            "partly": (module(PASSES, SKIPS), "Passed", "Skipped"),
            "subtests": (module(SKIPS_SUBTESTS), "Passed", "Skipped"),
            "failing": (module(PASSES, SKIPS, FAILS), "Failed", "Skipped"),
            "none": (module(SKIPS), "Skipped", "Skipped"),
            "unfit": (module(PASSES, ending="support.skip_all('no device')"), "Skipped", "Skipped"),
            "empty": (module(), "Failed", "Passed"),
            "crashing": (module(PASSES, ending="raise OSError"), "Failed", "Skipped"),
        }
        self.configure(**{name: outcome[0] for name, outcome in outcomes.items()})
        found = self.ctest(status=8)
        for name, outcome in outcomes.items():
            self.assertEqual((found[name], found[f"{name}.all_cases"]), outcome[1:], name)

    def test_the_report_names_each_skip_and_fails_if_its_package_is_installed(self):
        self.configure(
            whole=module(PASSES),
            partly=module(PASSES, SKIPS),
            twice=module(SKIPS_SUBTESTS, SKIPS_SUBTESTS.replace("test_subtests", "test_again")),
            unfit=module(ending="support.skip_all('no device')"),
        )
        self.ctest()
        self.assertEqual(
            self.report(installed="valgrind", status=0).splitlines()[2:],
            ["  partly: it needs mandoc [Cases.test_skips]", "  twice: needs two CPUs [2 cases]", "  unfit: no device"],
        )
        self.assertRegex(self.report(installed="mandoc", status=1), r"partly: .*\n +FAILED: .*installed: mandoc\n")

        self.assertEqual(self.ctest("-R", "^whole$"), {"whole": "Passed", "whole.all_cases": "Passed"})
        self.assertEqual(self.report(installed="mandoc", status=0), "Nothing was skipped.\n")
        self.assertEqual(self.ctest("-R", "whole.all_cases"), {"whole.all_cases": "Skipped"})

    def test_each_reason_that_the_report_knows_is_one_that_a_test_gives(self):
        paths = [*SOURCE.glob("tests/*/*.py"), *SOURCE.glob("tests/*/CMakeLists.txt")]
        tests = "".join(path.read_text(encoding="utf-8") for path in paths if not path.samefile(__file__))
        reasons = re.findall(r'(?m)^ +\["(.*)"\]=', REPORT.read_text())
        self.assertTrue(reasons)
        self.assertEqual([reason for reason in reasons if reason not in tests], [])


if __name__ == "__main__":
    main()
