"""A worker is the same program as its driver: its flags, its folder and its standard input. Stdout is the result's."""

import json
import os
import pty
import re
import shlex
import socket
import subprocess

from support import PERCYCLE, QUICK, Case, environment, main, parse_json, program

OWN_MAIN = program("own_main")
TEXT = bytes(i * i % 251 for i in range(200_000))


def metrics_of(text, level=1):
    return {"level": level, "bytes": len(text), "sum": sum(i * byte % 1009 for i, byte in enumerate(text, 1))}


class SameProgram(Case):
    def shell(self, line, status=0, **variables):
        """$B is the bench binary with its usual flags, and $AB compares it with itself."""
        bench = shlex.join([str(OWN_MAIN), "--format=json", *QUICK])
        ab = shlex.join(map(str, [PERCYCLE, "ab", OWN_MAIN, OWN_MAIN, "--format=json", "--rounds=1"]))
        (self.folder / "text").write_bytes(TEXT)
        line = line.replace("$B", bench).replace("$AB", ab)
        return self.run_program("bash", "-c", line, status=status, **variables)

    def given(self, line, **variables):
        return parse_json(self.shell(line, **variables).stdout)["rows"][0]["metrics"]

    def test_its_own_flags_reach_every_worker(self):
        self.assertEqual(self.given("$B --level=9"), metrics_of(b"", 9))

    def test_it_may_be_started_through_the_dynamic_loader(self):
        loader = re.search(r"interpreter: (.*)\]", self.run_program("readelf", "-l", OWN_MAIN).stdout)[1]
        self.assertEqual(self.given(f"{loader} $B --level=9")["level"], 9)

    def test_a_worker_starts_in_the_folder_and_with_the_variables_that_the_driver_did(self):
        (self.folder / "sub").mkdir()
        (self.folder / "forbidden").touch()
        self.assertEqual(self.given("$B", INTO="sub"), metrics_of(b""))

    def test_each_call_of_percycle_main_gets_workers_in_its_own_state(self):
        output = self.shell("$B", TWICE=1).stdout
        first, end = json.JSONDecoder().raw_decode(output)
        self.assertEqual([each["rows"][0]["metrics"]["level"] for each in (first, parse_json(output[end:]))], [1, 2])

    def test_every_worker_reads_all_of_standard_input(self):
        for reader in ("--body-reads", "--main-reads", "--body-reads --in-process"):
            for line in ("$B {} < text", "cat text | $B {}", "(head -c 9 text; sleep 0.1; tail -c +10 text) | $B {}"):
                with self.subTest(line.format(reader)):
                    self.assertEqual(self.given(line.format(reader)), metrics_of(TEXT))
        self.assertEqual(self.given("(head -c 5 > /dev/null; $B --body-reads) < text"), metrics_of(TEXT[5:]))
        self.assertEqual(self.given("yes | $B --body-reads"), metrics_of(b"y\n" * 150_000))
        self.assertEqual(self.given("$B --body-reads <&-"), metrics_of(b""))

    def test_a_socket_serves_as_well(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(TEXT[:9000])
            ours.shutdown(socket.SHUT_WR)
            rows = self.bench(OWN_MAIN, "--body-reads", *QUICK, before=lambda: os.dup2(theirs.fileno(), 0))
        self.assertEqual(rows["given"]["metrics"], metrics_of(TEXT[:9000]))

    def test_a_main_may_execute_itself_again(self):
        self.assertEqual(self.given("cat text | $B --main-reads", AGAIN=1), metrics_of(TEXT))

    def test_input_that_nothing_reads_is_neither_taken_nor_waited_for(self):
        self.shell("cat text | ($B > /dev/null; cmp - text)")
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        self.bench(OWN_MAIN, *QUICK, before=lambda: os.dup2(reading, 0))

    def test_what_workers_cannot_share_is_refused(self):
        self.assertIn("names a pipe", self.shell("$B --level=<(echo 9)", status=2).stderr)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        done = subprocess.run(
            ["setsid", "--ctty", "--wait", OWN_MAIN, "--body-reads", *QUICK],
            stdin=theirs,
            env=environment({}),
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertIn("it reads from the terminal", done.stdout)

    def test_ab_gives_flags_and_input_to_both_sides(self):
        line = "cat text | $AB -- --level=9 --body-reads"
        wanted = 9 + metrics_of(TEXT)["sum"]
        self.assertIn("ratio", parse_json(self.shell(line, None, LEVEL_PLUS_SUM=wanted).stdout)["rows"][0])
        self.assertIn("something else", self.shell(line, 3, LEVEL_PLUS_SUM=wanted + 1).stdout)
        self.assertIn("does not take the argument '--levle=9'", self.shell("$AB -- --levle=9", status=2).stderr)

    def test_stdout_carries_the_result_alone(self):
        for flags in ("", "--in-process"):
            done = self.shell(f"$B {flags}", FLUSHES=1)
            self.assertEqual(parse_json(done.stdout)["rows"][0]["id"], "given")
            self.assertRegex(done.stderr, r"^(flushed\nbefore\n)+after\n$")
        self.assertEqual(self.run_program(OWN_MAIN, "--list", FLUSHES=1).stdout, "given\n")
        self.assertNotIn("before", self.run_program(OWN_MAIN, *QUICK).stdout)

    def test_a_program_that_runs_no_benchmark_keeps_its_stdout(self):
        self.assertEqual(self.shell("$B", FLUSHES=1, NO_BENCH=1).stdout, "flushed\nbefore\n")

    def test_a_dash_is_stdout(self):
        done = self.shell("$B --out - --out result.json")
        self.assertEqual(parse_json(done.stdout), self.load("result.json"))
        table = self.run_program(PERCYCLE, "report", "result.json", "--out=result.csv", "--out", "-").stdout
        self.assertEqual(table.count("Cycles/call"), 1)
        self.shell("$B --out -", PERCYCLE_OUT="other.json")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"text", "result.json", "result.csv"})


if __name__ == "__main__":
    main()
