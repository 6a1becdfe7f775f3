"""PERCYCLE_TRACE: both formats, against the report and against the rules of each."""

import collections
import csv
import decimal
import io
import json
import os
import resource
import signal
import socket
import subprocess
import time
from pathlib import Path

from support import QUICK, Case, environment, main, program, refuse_constant, wait_until

PROFILED, TRACED = program("profiled"), program("traced")
NAMES = ("t.json", "t.csv")
WORK = ("bytes_read", "ops", "bytes_written")
PAGE = 4096


def nanoseconds(microseconds):
    return int(microseconds * 1000)


def resident_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


class TraceCase(Case):
    def parse_events(self, text):
        """Also checks that every track has a name, and that its slices nest."""
        events = json.loads(text, parse_float=decimal.Decimal, parse_constant=refuse_constant)
        self.tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        ends = collections.defaultdict(list)
        for event in sorted((event for event in events if event["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
            self.assertIn(event["tid"], self.tracks)
            stack, end = ends[event["tid"]], event["ts"] + event["dur"]
            while stack and stack[-1] <= event["ts"]:
                stack.pop()
            self.assertTrue(event["dur"] >= 0 and (not stack or end <= stack[-1]), event)
            event["depth"] = len(stack)
            stack.append(end)
        return events

    def parse_rows(self, text):
        self.assertTrue(text.endswith("\r\n"))
        header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
        self.assertEqual(len(set(header)), len(header))
        self.assertLessEqual({len(row) for row in rows}, {len(header)})
        return [dict(zip(header, row)) for row in rows]

    def read(self, name):
        text = (self.folder / name).read_bytes().decode()
        return self.parse_events(text) if name.endswith(".json") else self.parse_rows(text)

    def calls(self, name):
        """The calls of either format in the same terms, in the order of the file."""
        records = self.read(name)
        if name.endswith(".csv"):
            self.losses = {row["label"]: int(row["note"]) for row in records if row["command"] == "dropped"}
            numbers = ("depth", "start_ns", "end_ns", "cycles", *WORK)
            return [
                {**row, **{key: int(row[key] or 0) for key in numbers}} for row in records if row["command"] == "region"
            ]
        self.losses = {event["name"]: event["args"]["count"] for event in records if event.get("cat") == "dropped"}
        return [
            {
                "label": event["name"],
                "thread": self.tracks[event["tid"]],
                "start_ns": nanoseconds(event["ts"]),
                "end_ns": nanoseconds(event["ts"] + event["dur"]),
                "note": "",
                **dict.fromkeys(WORK, 0),
                **event["args"],
                **event["args"].get("events", {}),
                **event["args"].get("metrics", {}),
                "depth": event["depth"],
            }
            for event in records
            if event.get("cat") == "region"
        ]

    def labels(self, name):
        return [call["label"] for call in self.calls(name)]

    def trace(self, name, *command, **variables):
        self.rows = self.profile(*command, PERCYCLE_TRACE=name, **variables)
        return self.calls(name)

    def assert_matches_report(self, calls):
        traced, reported = collections.Counter(), collections.Counter()
        for call in calls:
            traced.update({(call["label"], key): call.get(key, 1) for key in ("calls", *WORK)})
        for row in self.rows.values():
            reported.update({(row["name"], key): row[key] for key in ("calls", *WORK)})
        self.assertEqual(traced, reported)

    def assert_one_warning(self, *causes):
        self.assertEqual(self.done.stderr.count("\n"), 1, self.done.stderr)
        for cause in ("PERCYCLE_TRACE", *causes):
            self.assertIn(cause, self.done.stderr)


class Calls(TraceCase):
    def test_every_call_is_there_with_its_work(self):
        for name, variables in zip(NAMES * 2, ({}, {}, {"PERCYCLE_FENCE": "off"}, {"PERCYCLE_EVENTS": "page-faults"})):
            for scenario in (["nested"], ["threaded", "20"], ["late"], ["cancelled"]):
                with self.subTest(name=name, scenario=scenario, **variables):
                    self.assert_matches_report(self.trace(name, PROFILED, *scenario, **variables))
                    self.assertEqual((self.done.stderr, self.losses), ("", {}))

    def test_calls_that_fold_into_other_are_traced_under_that_name(self):
        calls = self.trace("t.csv", PROFILED, "past_the_limits")
        self.assert_matches_report(calls)
        self.assertIn("(other)", {call["label"] for call in calls})

    def test_calls_nest_and_their_cycles_add_up_to_the_report(self):
        for name in NAMES:
            calls = self.trace(name, PROFILED, "nested")
            self.assertEqual(
                [(call["label"], call["depth"]) for call in calls],
                [("inner", 1), ("functor", 1), ("library", 1), ("outer", 0)] * 3 + [("inner", 0)],
            )
            cycles = sum(call["cycles"] for call in calls if call["label"] == "inner" and call["depth"] == 1)
            self.assertAlmostEqual(cycles, self.rows["outer > inner"]["cycles"], delta=3)

    def test_each_recursive_call_has_its_own_work_and_metrics(self):
        for name in NAMES:
            calls = self.trace(name, TRACED, "recursive", "200")
            self.assert_matches_report(calls)
            self.assertEqual(
                [(call["depth"], call["ops"], call["bytes_read"], int(call["level"])) for call in calls[:200]],
                [(201 - level, level, 10 * level, level) for level in range(1, 201)],
            )

    def test_calls_past_the_deepest_are_counted(self):
        def allow_deep_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (64 << 20, 64 << 20))

        calls = self.trace("t.csv", TRACED, "recursive", "65100", before=allow_deep_stack)
        self.assertEqual((len(calls), list(self.losses.values())), (65001, [101]))
        self.assertEqual((calls[-1]["label"], calls[-1]["depth"]), ("after", 0))
        self.assertEqual(self.rows["top > descend"]["calls"], 65100)

    def test_reset_capture_and_a_call_left_open(self):
        for name in NAMES:
            self.assertEqual(
                [(call["label"], call["ops"], call["note"]) for call in self.trace(name, TRACED, "switched")],
                [("forgotten", 0, ""), ("across reset", 5, ""), ("turns off", 0, "")]
                + [("skipped", 0, "left open"), ("outer", 0, "")],
            )
        self.assertEqual(self.read("t.csv")[3]["ops"], "")

    def test_counters_are_those_of_each_call(self):
        for name in NAMES:
            for call in self.trace(name, PROFILED, "faulting", PERCYCLE_EVENTS="page-faults"):
                self.assertAlmostEqual(int(call["page-faults"]), 200 * (call["label"] == "touch"), delta=5)

    def test_times_are_on_the_raw_monotonic_clock(self):
        for name in NAMES:
            calls = self.trace(name, TRACED, "bracketed")
            self.assertEqual(len(calls), 30)
            for call, line in zip(calls, self.done.stdout.splitlines()):
                before, inside, after = map(int, line.split())
                for earlier, later in zip(
                    (before, call["start_ns"], inside, call["end_ns"]),
                    (call["start_ns"], inside, call["end_ns"], after),
                ):
                    self.assertLess(earlier, later + 100_000)

    def test_regions_in_signal_handlers(self):
        self.rows = self.profile(PROFILED, "interrupted", PERCYCLE_TRACE="t.csv", PERCYCLE_CLOCK="estimated")
        with open(self.folder / "t.csv", encoding="utf-8") as file:
            labels = collections.Counter(line.partition(",")[0] for line in file)
        handled = sum(row["calls"] for row in self.rows.values() if row["name"] == "handler")
        self.assertGreater(handled, 0)
        self.assertEqual(labels, {"label": 1, "main": self.rows["main"]["calls"], "handler": handled})

    def test_threads_that_end_keep_their_tracks(self):
        calls = self.trace("t.json", PROFILED, "short_lived_threads")
        self.assert_matches_report(calls)
        self.assertEqual(len(self.tracks), 1500)

    def test_regions_open_at_exit(self):
        for name in NAMES:
            calls = self.trace(name, TRACED, "open_at_exit")
            self.assert_matches_report(calls)
            self.assertEqual(
                {(call["label"], call["thread"], call["note"]) for call in calls},
                {("before idling", "idler", ""), ("idling", "idler", "still open"), ("exiting", "main", "left open")},
            )


class Text(TraceCase):
    def test_names_that_come_late_reach_every_row(self):
        self.profile(TRACED, "late_names", PERCYCLE_TRACE="t.csv")
        rows = self.read("t.csv")
        self.assertEqual({row["thread"] for row in rows}, {'\'=named, "late"'})
        self.assertEqual(
            [[row[key] for key in ("label", "early", "'=1+1", "metric:label")] for row in rows],
            [['first\r\n"row",', "1.5", "", ""], ["written", "", "", ""], ["second", "", "-2", "1.5"]]
            + [["rewritten", "", "", ""]],
        )
        self.assertEqual(sorted(os.listdir(self.folder)), ["out.json", "t.csv"])
        self.assertEqual({call["thread"] for call in self.trace("t.json", TRACED, "late_names")}, {'=named, "late"'})

    def test_metrics_past_the_columns_share_one(self):
        (call,) = self.trace("t.csv", TRACED, "many_metrics", "1030")
        self.assertEqual((call["m255"], "m256" in call), ("255", False))
        self.assertEqual(call["more_metrics"], "; ".join(f"m{i}={i}" for i in range(256, 1024)))
        self.assertEqual(list(self.losses.values()), [6])

    def test_any_label_stays_text(self):
        labels = ['a"b\\', "line\nbreak", "=SUM(A1)", "日本語", "", b"bad\xff"]
        self.profile(PROFILED, "labelled", *labels, PERCYCLE_TRACE="t.json")
        self.assertEqual(set(self.labels("t.json")), {*labels[:-1], "literal", "bad\\xff"})
        self.profile(PROFILED, "labelled", *labels, PERCYCLE_TRACE="t.csv")
        self.assertEqual(set(self.labels("t.csv")), {*labels[:2], "'=SUM(A1)", *labels[3:-1], "literal", "bad\\xff"})

    def test_a_german_program_that_traps_and_changes_its_folder(self):
        self.run_program("localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8")
        for name in NAMES:
            calls = self.trace(name, PROFILED, "good_guest", LOCPATH=self.folder, LC_ALL="de_DE.UTF-8")
            self.assertEqual([str(call["half"]) for call in calls], ["0.5"] * 2000)
            self.assertEqual(self.done.stdout, "0,5\n")


class Dispatches(TraceCase):
    def test_queues_get_tracks_and_launches_get_arrows(self):
        self.profile(TRACED, "dispatches", PERCYCLE_TRACE="t.json")
        events = self.read("t.json")
        ran = {event["name"]: event for event in events if event.get("cat") == "gpu"}
        self.assertEqual(
            {name: (self.tracks[event["tid"]], event["dur"], event["depth"]) for name, event in ran.items()},
            {
                "later": ("gpu 0", 10, 0),
                "overlapping": ("gpu 0", 100, 0),
                "first": ("gpu 0 (2)", 100, 0),
                "elsewhere": ("gpu 1", 100, 0),
                "orphan": ("gpu 1", 10, 0),
            },
        )
        self.assertLessEqual(
            {"grid": "1024x768", "group": "16x8", "ops": 2, "cycles": 20000}.items(), ran["later"]["args"].items()
        )
        slices = {(event["tid"], event["ts"]): event for event in events if event["ph"] == "X"}
        starts, ends = ({e["id"]: slices[e["tid"], e["ts"]] for e in events if e["ph"] == kind} for kind in "sf")
        self.assertEqual(
            {ends[key]["name"]: (e["args"]["label"], self.tracks[e["tid"]], e["depth"]) for key, e in starts.items()},
            {name: (name, "launcher" if name == "orphan" else "main", int(name == "overlapping")) for name in ran},
        )
        (failed,) = (event for event in events if event.get("cat") == "failed")
        self.assertEqual((failed["name"], failed["args"]["error"]), ("=broken", 'it never "completed"'))
        self.assertEqual(self.tracks[failed["tid"]], "gpu 1")

    def test_rows_have_the_four_times(self):
        self.profile(TRACED, "dispatches", PERCYCLE_TRACE="t.csv", PERCYCLE_EVENTS="page-faults")
        rows = {row["label"]: row for row in self.read("t.csv")}
        keys = ("thread", "queue", "command", "grid", "group", "ns", "cycles", *WORK, "page-faults")
        self.assertEqual(
            [rows["orphan"][key] for key in keys],
            ["launcher", "gpu 1", "kernel", "1024x768", "16x8", "10000.0", "20000", "1", "2", "3", ""],
        )
        times = [int(rows["first"][f"{key}_ns"]) for key in ("queued", "submitted", "start", "end")]
        self.assertEqual([later - times[0] for later in times], [0, 5, 60_000_000_000, 60_000_100_000])
        self.assertEqual(
            [rows["'=broken"][key] for key in ("error", "start_ns", "ns")], ['it never "completed"', "", ""]
        )

    def test_nothing_happens_without_the_variable(self):
        self.assertEqual(self.run_program(TRACED, "dispatches").stdout, "0\n")
        self.assertEqual(os.listdir(self.folder), [])


class Limits(TraceCase):
    def test_what_the_cap_drops_is_counted_in_both_places(self):
        for name, limit, kept in (("t.json", "1.5k", 1500), ("t.csv", "100", 100), ("t.json", "0", 0)):
            calls = self.trace(name, TRACED, "flood", "300000", PERCYCLE_TRACE_LIMIT=limit)
            self.assertEqual((len(calls), list(self.losses.values())), (kept, [300001 - kept]))
            self.assertEqual(self.result["dropped"], self.losses)
            self.assertEqual((self.rows["all > call"]["calls"], self.rows["all > call"]["ops"]), (300000, 300000))

    def test_threads_wait_for_a_slow_reader_in_bounded_memory_and_are_not_charged(self):
        os.mkfifo(self.folder / "t.csv")
        variables = environment({"PERCYCLE_TRACE": "t.csv", "PERCYCLE_OUT": "out.json"})
        command = [TRACED, "flood", "1200000"]
        with subprocess.Popen(command, cwd=self.folder, env=variables, stdout=subprocess.PIPE) as process:
            with open(self.folder / "t.csv", "rb") as pipe:
                self.assertTrue(wait_until(lambda: resident_bytes(process.pid) > 32 << 20))
                time.sleep(1.5)
                lines = pipe.read().splitlines(keepends=True)
            self.assertLess(int(process.stdout.read().split()[0]), 64 << 10)
        self.assertEqual(len(lines), 1200002)
        (outer,) = self.parse_rows((lines[0] + lines[-1]).decode())
        uncharged = int(outer["end_ns"]) - int(outer["start_ns"]) - float(outer["ns"])
        self.assertGreater(uncharged, 0.5e9)
        self.assertAlmostEqual(self.load("out.json")["rows"][0]["ns_per_call"], float(outer["ns"]), delta=0.2e9)

    def test_a_pipe_gets_whole_json_and_its_metrics_in_one_column(self):
        for name in NAMES:
            os.mkfifo(self.folder / name)
            with subprocess.Popen(["timeout", "20", "cp", name, f"copy.{name}"], cwd=self.folder):
                self.profile(TRACED, "recursive", "2", PERCYCLE_TRACE=name)
            self.assertEqual(self.labels(f"copy.{name}"), ["descend", "descend", "top", "after"])
        self.assertEqual(self.read("copy.t.csv")[1]["more_metrics"], "level=2")

    def test_a_full_disk_ends_the_trace_whole(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (700_001, 700_001))

        for name in NAMES:
            calls = self.trace(name, TRACED, "flood", "50000", before=limit_file_size)
            self.assert_one_warning("File too large")
            ended = [call for call in calls if call["note"] != "still open"]
            self.assertGreater(len(ended), 0)
            self.assertEqual(list(self.result["dropped"].values()), [50001 - len(ended)])

    def test_a_bad_value_gets_one_warning_and_the_program_runs_on(self):
        (self.folder / "full.json").symlink_to("/dev/full")
        (self.folder / "folder.csv").mkdir()
        for path, cause in (
            ("t.txt", ".json or .csv"),
            ("missing/t.json", "No such file"),
            ("folder.csv", "Is a directory"),
            ("%q.json", "must be followed"),
            ("full.json", "No space"),
            ("./out.json", "PERCYCLE_OUT"),
        ):
            self.assertEqual(self.profile(PROFILED, "threaded", "3", PERCYCLE_TRACE=path)["call"]["calls"], 300)
            self.assert_one_warning(cause)
        for limit in ("-1", "1.5", "10MB", "many"):
            self.assertEqual(len(self.trace("t.csv", TRACED, "flood", "20", PERCYCLE_TRACE_LIMIT=limit)), 21)
            self.assert_one_warning(f"LIMIT is '{limit}'")


class Processes(TraceCase):
    def test_a_killed_program_leaves_what_its_idle_threads_had(self):
        for name, open_calls in (("t.json", ["idling"]), ("t.csv", [])):
            self.run_program(TRACED, "killed_when_idle", status=-signal.SIGKILL, PERCYCLE_TRACE=name)
            self.assertEqual(self.labels(name), ["before idling", "last", *open_calls])

    def test_a_program_killed_while_it_writes_leaves_whole_records(self):
        for delay in range(0, 1500, 500):
            for name in (f"{delay}.json", f"{delay}.csv"):
                command = (TRACED, "killed_when_busy", "600000", str(delay))
                self.run_program(*command, status=-signal.SIGKILL, PERCYCLE_TRACE=name)
                text = (self.folder / name).read_bytes().decode()
                if name.endswith(".json") and not text.rstrip().endswith("]"):  # which the format allows
                    (self.folder / name).write_text(text + "]")
                if name.endswith(".csv") and not text.endswith(
                    "\r\n"
                ):  # the first row of a write, at the end of a page
                    self.assertEqual(len(text) % PAGE, 0)
                    (self.folder / name).write_bytes(text.rpartition("\r\n")[0].encode() + b"\r\n")
                ops = [call["ops"] for call in self.calls(name) if not call["note"]]
                self.assertEqual(ops, list(range(max(len(ops), 1000))))

    def test_no_record_lies_across_a_page(self):
        """Only there can a kill cut a write. The first row of a write to CSV is the exception."""
        for name, exceptions in (("t.json", 0), ("t.csv", 60)):
            self.profile(TRACED, "flood", "20000", PERCYCLE_TRACE=name)
            text = (self.folder / name).read_bytes()
            cuts = [text[slice(at - 1, at + 2)] for at in range(PAGE, len(text) - 3, PAGE)]
            inside = [cut for cut in cuts if cut[1:] != b",\n" and not cut.startswith(b"\n")]
            self.assertGreater(len(cuts), 300)
            self.assertLessEqual(len(inside), exceptions, inside)

    def test_a_forked_child_has_its_own_file(self):
        for name in NAMES:
            self.assertEqual([call["label"] for call in self.trace(name, PROFILED, "forked")], ["before", "forking"])
            self.assertEqual(self.labels(name.replace(".", f".{int(self.done.stdout)}.")), ["child"])

    def test_a_fork_just_as_the_writer_starts_leaves_the_child_no_lock_held(self):
        for _ in range(40):
            self.run_program("timeout", "-s", "KILL", "20", PROFILED, "forked", PERCYCLE_TRACE="t.csv")

    def test_a_program_that_is_started_does_not_write_over_its_parent(self):
        self.assert_exec_keeps_both("1")

    def test_an_exec_keeps_the_trace_from_before_it(self):
        try:
            os.setxattr(self.folder, "user.probe", b"1")
        except OSError:
            self.skipTest("this file system has no extended attributes")
        self.assert_exec_keeps_both("0")

    def assert_exec_keeps_both(self, forks):
        pid = int(self.run_program(TRACED, "execs", forks, PERCYCLE_TRACE="t.json").stdout)
        self.assertEqual((self.labels("t.json"), self.labels(f"t.{pid}.json")), (["before exec"], ["once"]))
        self.run_program(TRACED, "once", PERCYCLE_TRACE="t.json")
        self.assertEqual(self.labels("t.json"), ["once"])

    def test_fields_in_the_name(self):
        pid = int(self.run_program(TRACED, "once", PERCYCLE_TRACE="%p-%h-%r-%%.CSV", SLURM_PROCID=7).stdout)
        self.assertEqual(os.listdir(self.folder), [f"{pid}-{socket.gethostname()}-7-%.CSV"])

    def test_the_writer_does_not_outlive_the_last_thread(self):
        self.assert_matches_report(self.trace("t.json", TRACED, "main_exits"))
        self.assertEqual(set(self.rows), {"main", "outliving", "atexit"})

    def test_a_descriptor_that_is_closed_or_reused(self):
        for name, reuses in zip(NAMES * 2, "0011"):
            calls = self.trace(name, TRACED, "closes_descriptors", reuses)
            self.assertEqual([call["label"] for call in calls], ["before", "after"])
            self.assertEqual(((self.folder / "own").read_bytes(), self.done.stderr), (b"", ""))

    def test_the_writer_blocks_every_signal(self):
        own, writer = self.run_program(TRACED, "signal_masks", PERCYCLE_TRACE="t.csv").stdout.split()
        self.assertEqual(int(own, 16), 0)
        blocked = {number for number in signal.valid_signals() if int(writer, 16) >> (number - 1) & 1}
        self.assertEqual(signal.valid_signals() - blocked, {signal.SIGKILL, signal.SIGSTOP})

    def test_a_bench_binary_writes_a_file_for_each_process(self):
        command = (program("feature_bench"), "--filter", "^own_threads", *QUICK)
        self.run_program(*command, PERCYCLE_TRACE="t.json", PERCYCLE_TRACE_LIMIT=1000)
        self.assertGreater(len(os.listdir(self.folder)), 0)
        for name in os.listdir(self.folder):
            self.assertRegex(name, r"^t\.\d+\.json$")
            self.assertIn("helper", self.labels(name))
        self.run_program(*command, "--in-process", PERCYCLE_TRACE="t.csv", PERCYCLE_TRACE_LIMIT=1000)
        self.assertIn("helper", self.labels("t.csv"))
        self.assert_refused(command, "PERCYCLE_TRACE", "No such file", PERCYCLE_TRACE="missing/t.json")


if __name__ == "__main__":
    main()
