"""`percycle ab` and --count. Verdicts are asserted only where no noise could change them."""

import platform
import shutil
import unittest

from support import (
    BUILD,
    PERCYCLE,
    Case,
    main,
    notes_of,
    parse_json,
    processes_in,
    program,
    rows_by_id,
)

OLD, NEW = program("versioned_bench_0"), program("versioned_bench_1")
# A threshold far above any noise, and far below the planted slowdown.
WIDE = ["--threshold", "150%", "--rounds", "10", "--budget", "200ms"]


class AbCase(Case):
    def ab(self, *arguments, status=0, **variables):
        self.result = parse_json(
            self.run_program(PERCYCLE, "ab", *arguments, "--format", "json", status=status, **variables).stdout
        )
        return rows_by_id(self.result)

    def write_script(self, name, text):
        (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)


class Binaries(AbCase):
    def test_every_verdict_worst_first(self):
        rows = self.ab(OLD, NEW, *WIDE, "--filter", "^[^w]", status=3)
        self.assertEqual(
            [(name, row["verdict"]) for name, row in rows.items()],
            [
                ("broken", "failed"),
                ("dropped", "missing"),
                ("slowed", "slower"),
                ("resized", "changed"),
                ("steady", "same"),
                ("fresh", "added"),
                ("unwanted", "skipped"),
            ],
        )
        self.assertIn("SIGABRT", rows["broken"]["reason"])
        self.assertEqual(rows["resized"]["work_ratio"], 2)
        self.assertEqual(rows["slowed"]["child"]["name"], "outer > culprit")
        self.assertTrue(1 < rows["slowed"]["low"] <= rows["slowed"]["ratio"] <= rows["slowed"]["high"])
        self.assertIn([rows[name]["pairs"] for name in ("steady", "slowed")], ([10, 20], [20, 20]))
        self.assertNotIn("ratio", rows["broken"])

    def test_the_exit_status_follows_the_verdicts(self):
        self.assertEqual(
            self.ab(OLD, NEW, *WIDE, "--filter", "slowed", "--metric", "ns", status=1)["slowed"]["metric"], "ns"
        )
        self.assertEqual(self.ab(NEW, OLD, *WIDE, "--filter", "slowed")["slowed"]["verdict"], "faster")
        self.ab(OLD, NEW, *WIDE, "--filter", "resized")
        self.ab(OLD, NEW, *WIDE, "--filter", "resized", "--strict", status=1)
        self.ab(OLD, NEW, "--filter", "unwanted", status=2)

    def test_a_cost_that_few_calls_pay_is_caught(self):
        row = self.ab(OLD, NEW, *WIDE, "--filter", "rare", status=1, MAY_WAIT=1)["with_a_rare_cost"]
        self.assertIn("means over all calls", notes_of(row))

    def test_the_timeout_hides_no_slowdown_and_blames_the_right_side(self):
        rows = self.ab(OLD, NEW, "--filter", "waits", "--metric", "ns", "--timeout", "8s", status=1, MAY_WAIT=1)
        self.assertEqual([row["verdict"] for row in rows.values()], ["slower", "added"])
        self.assertLess(rows["waits/old=long"]["pairs"], 7)

    def test_a_worker_is_not_blamed_for_the_peer_that_it_waits_for(self):
        for sides, verdict, status in (((OLD, NEW), "failed", 3), ((NEW, OLD), "added", 4)):
            for marker in self.folder.iterdir():
                marker.rmdir()
            rows = self.ab(*sides, *WIDE, "--filter", "worsens|steady", "--timeout", "3s", status=status, MAY_WAIT=1)
            del rows["steady"]
            self.assertEqual([row["verdict"] for row in rows.values()], [verdict] * 4)
            for name, row in rows.items():
                self.assertIn("timed out" if "hangs" in name else "SIGABRT", row["reason"])

    def test_folders_are_matched_by_the_names_of_their_binaries(self):
        for path, source in (
            ("old/bench_a", OLD),
            ("new/deep/bench_a", NEW),
            ("old/bench_b", OLD),
            ("new/bench_b", OLD),
            ("old/bench_gone", program("known_bench")),
            ("new/ignored/bench_c", OLD),
            ("new/percycle", PERCYCLE),
            ("new/libpercycle.so.0", BUILD / "libpercycle.so.0"),
        ):
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, self.folder / path)
        (self.folder / "new/ignored/.percycle-ignore").touch()
        self.write_script("new/stranger", "touch was-run")
        rows = self.ab("old", "new", *WIDE, "--filter", "slowed|known/laps=4$", status=3)
        self.assertEqual(
            {name: row["verdict"] for name, row in rows.items()},
            {"known/laps=4": "missing", "bench_a:slowed": "slower", "bench_b:slowed": "same"},
        )
        self.assertFalse((self.folder / "was-run").exists())

    def test_a_wrapper_script_may_stand_for_a_binary(self):
        self.write_script("wrapper", f'exec "{OLD}" "$@"')
        self.assertEqual(self.ab(OLD, "wrapper", *WIDE, "--filter", "steady")["steady"]["verdict"], "same")

    def test_what_is_no_benchmark_is_refused(self):
        self.write_script("hangs", "exec sleep 600")
        self.write_script("ends", "echo hello")
        (self.folder / "result.json").write_text("{}")
        (self.folder / "empty").mkdir()
        for path, cause in (
            (shutil.which("cat"), "not linked with percycle::main"),
            (program("profiled"), "not a percycle benchmark"),
            ("hangs", "did not answer"),
            ("ends", "not a percycle benchmark"),
            ("result.json", "percycle compare"),
            ("absent", "No such file"),
            ("empty", "no percycle bench binary"),
        ):
            self.assert_refused([PERCYCLE, "ab", OLD, path], str(path), cause)
        self.assert_refused([PERCYCLE, "ab", OLD], "OLD NEW")
        self.assert_refused([PERCYCLE, "ab", OLD, BUILD], "not one of each")
        self.assert_refused([PERCYCLE, "ab", OLD, NEW, "--filter", "nothing"], "matches no case")
        self.assert_refused([PERCYCLE, "ab", OLD, NEW, "--out", "missing/x.md"], "No such file")
        self.assertEqual(processes_in(self.folder), [])


@unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "needs x86-64 or arm64")
@unittest.skipUnless(shutil.which("valgrind"), "needs Valgrind")
class Count(AbCase):
    def test_only_the_loop_is_counted_and_it_repeats(self):
        (self.folder / "a 100% odd name").mkdir()
        rows = self.bench(
            program("known_bench"), "--count", "--filter", "known|prepared", TMPDIR=self.folder / "a 100% odd name"
        )
        counts = {name: row["events"]["instructions"] for name, row in rows.items()}
        self.assertEqual(counts["known/laps=400"] - counts["known/laps=4"], 396 * 250)
        self.assertAlmostEqual(counts["known/laps=4"], 1003, delta=2)
        self.assertAlmostEqual(counts["prepared/laps=4"], 1003, delta=4)
        self.assertFalse({"cycles_per_call", "ns_per_call"} & set(rows["known/laps=4"]))
        self.assertEqual(rows, self.bench(program("known_bench"), "--count", "--filter", "known|prepared"))
        self.assertEqual(list((self.folder / "a 100% odd name").iterdir()), [])

    def test_a_stored_count_gates(self):
        for name, binary in (("old.json", OLD), ("new.json", NEW)):
            self.run_program(binary, "--count", "--filter", "steady|slowed", "--out", name)
        for command in (["compare", "old.json", "new.json"], ["ab", OLD, NEW, "--filter", "steady|slowed"]):
            done = self.run_program(
                PERCYCLE, *command, "--metric", "instructions", "--threshold", "0%", "--format=json", status=1
            )
            rows = rows_by_id(parse_json(done.stdout))
            self.assertEqual(
                [(row["verdict"], row["metric"]) for row in rows.values()],
                [("slower", "instructions"), ("same", "instructions")],
            )

    @unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
    def test_an_instruction_that_valgrind_lacks_skips_its_row(self):
        rows = self.bench(NEW, "--count", "--filter", "wide|steady|broken", status=3, UNDER_VALGRIND=1)
        self.assertIn("AVX-512", rows["wide"]["skipped"])
        self.assertIn("SIGABRT", rows["broken"]["error"])
        self.assertIn("instructions", rows["steady"]["events"])

    def test_calls_that_differ_are_pointed_out(self):
        rows = self.bench(NEW, "--count", "--filter", "rare|steady", MAY_WAIT=1)
        self.assertEqual(["its calls differ" in notes_of(row) for row in rows.values()], [False, True])

    def test_it_says_what_it_needs(self):
        self.write_script("wrapper", f'exec "{OLD}" "$@"')
        self.assert_refused([PERCYCLE, "ab", OLD, "wrapper", "--metric", "instructions"], "wrapper is a script")
        self.assert_refused([OLD, "--count"], "needs Valgrind", PATH=self.folder)
        self.assert_refused([OLD, "--count", "--threads", "2"], "--threads")


if __name__ == "__main__":
    main()
