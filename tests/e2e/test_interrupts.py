"""A driver that is told to stop keeps what it has, and leaves no process behind."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from support import PERCYCLE, Case, environment, main, processes_in, program, rows_by_id, wait_until

BENCH = program("lingering_bench")
POLITE = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")


class Interrupts(Case):
    @contextlib.contextmanager
    def running(self, *command, is_ready=None, hangup=signal.SIG_DFL, workers_seen=""):
        """Yields a driver once a worker is stuck. Nobody reads its stdout, as when Ctrl-C has ended a `tee` too."""
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        for number in workers_seen:
            (self.folder / number).mkdir()
        with subprocess.Popen(
            [*command, "--out", "out.json"],
            cwd=self.folder,
            env=environment({}),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, hangup),
        ) as driver:
            try:
                driver.stdout.close()
                self.assertTrue(wait_until(is_ready or (self.folder / "stuck").exists))
                yield driver
            finally:
                driver.kill()

    def stop(self, driver, number):
        """Returns the result that it left. Ctrl-C goes to the whole process group."""
        (os.killpg if number == signal.SIGINT else os.kill)(driver.pid, number)
        self.assertEqual(driver.wait(timeout=20), -number)
        self.assertTrue(wait_until(lambda: not processes_in(self.folder)), "a process was left behind")
        files = [path.name for path in self.folder.iterdir() if path.is_file()]
        self.assertEqual(files, [] if number == signal.SIGKILL else ["out.json"])
        if number == signal.SIGKILL:
            return None
        result = self.load("out.json")
        self.assertIs(result["partial"], True)
        is_comparison = "percycle_comparison" in result
        other = self.run_program(PERCYCLE, "report", "out.json", "--format", "junit" if is_comparison else "gbench")
        self.assertRegex(other.stdout, '"\\(the run\\)"><error' if is_comparison else "percycle_partial")
        return result

    def test_a_bench_binary_keeps_its_rounds_and_ends_what_a_kernel_forked(self):
        for number in POLITE:
            flags = ["--filter", "first|forks$", "--rounds", "10", "--budget", "50ms"]
            with self.subTest(number), self.running(BENCH, *flags, workers_seen="1") as driver:
                self.assertEqual(len(processes_in(self.folder)), 5)
                rows = rows_by_id(self.stop(driver, number))
                for name, rounds in (("first", 4), ("forks", 3)):
                    self.assertGreater(rows[name]["cycles_per_call"], 0)
                    self.assertIn(f"only {rounds} of 10 rounds ran before the interrupt", rows[name]["notes"])

    def test_a_case_that_was_not_reached_has_no_figure(self):
        with self.running(BENCH, "--rounds", "1", "--budget", "20ms", workers_seen="1234") as driver:
            first, *others = self.stop(driver, signal.SIGINT)["rows"]
        self.assertIn("cycles_per_call", first)
        self.assertEqual({row.get("skipped") for row in others}, {"the run was interrupted before this case"})
        self.assertFalse(any("cycles_per_call" in row for row in others))

    def test_nohup_is_respected(self):
        with self.running(BENCH, "--filter", "hangs", "--rounds", "5", hangup=signal.SIG_IGN) as driver:
            ignored = re.search(r"SigIgn:\s*(\w+)", Path(f"/proc/{driver.pid}/status").read_text())[1]
            self.assertTrue(int(ignored, 16) >> (signal.SIGHUP - 1) & 1)
            driver.send_signal(signal.SIGHUP)
            self.stop(driver, signal.SIGTERM)

    def test_ctrl_c_reaches_a_child_of_a_kernel_that_runs_in_process(self):
        with self.running(BENCH, "--filter", "forks_plainly", "--in-process", "--rounds", "6") as driver:
            self.assertIn("cycles_per_call", self.stop(driver, signal.SIGINT)["rows"][0])

    def test_ab_with_a_worker_that_waits_for_its_turn_or_is_stopped(self):
        for case in ("hangs", "threaded", "forks$"):
            for number in (signal.SIGINT, signal.SIGTERM) + ((signal.SIGKILL,) if case != "forks$" else ()):
                command = [PERCYCLE, "ab", BENCH, BENCH, "--filter", f"first|{case}"]
                with self.subTest(case=case, number=number), self.running(*command) as driver:
                    alive = processes_in(self.folder)
                    self.assertEqual(len(alive), 6 if case == "forks$" else 3)
                    self.assertTrue(wait_until(lambda: sum(map(is_stopped, alive)) == (case == "threaded")))
                    if result := self.stop(driver, number):
                        found = [
                            (row["verdict"], row["pairs"])
                            for row in map(rows_by_id(result).get, ("first", case.strip("$")))
                        ]
                        self.assertEqual(found, [("inconclusive", 2), ("inconclusive", 1)])

    def test_sigkill_leaves_no_worker_even_below_a_script(self):
        script = self.folder.with_suffix(".sh")
        self.addCleanup(script.unlink)
        script.write_text(f'#!/bin/sh\n"{BENCH}" "$@"\nexit\n')
        script.chmod(0o755)
        for command in ([BENCH, "--rounds", "5"], [PERCYCLE, "ab", script, script]):
            with self.subTest(command), self.running(*command, "--filter", "hangs") as driver:
                self.stop(driver, signal.SIGKILL)

    def test_sigkill_ends_what_a_kernel_forked(self):
        for command in ([BENCH, "--rounds", "5"], [PERCYCLE, "ab", BENCH, BENCH]):
            with self.subTest(command), self.running(*command, "--filter", "forks_plainly") as driver:
                self.stop(driver, signal.SIGKILL)

    def test_peaks_keep_what_was_measured_and_say_so_where_they_are_used(self):
        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            seen = set()

            def has_had_rounds():
                seen.update(processes_in(self.folder))
                return len(seen) > 3

            command = [PERCYCLE, "machine", "--peaks", "--budget", "60s"]
            with self.subTest(number), self.running(*command, is_ready=has_had_rounds) as driver:
                if result := self.stop(driver, number):
                    self.assertGreater(result["context"]["peaks"]["one"]["ops_per_cycle"]["float"], 0)
        self.run_program(BENCH, "--filter", "first", "--rounds", "1", "--budget", "5ms", "--out", "rows.json")
        for arguments in (["--peaks", "out.json"], ["out.json"]):
            self.assertIn("peaks was interrupted", self.run_program(PERCYCLE, "report", "rows.json", *arguments).stdout)


if __name__ == "__main__":
    main()
