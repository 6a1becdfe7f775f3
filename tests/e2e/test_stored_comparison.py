"""`percycle report` given a comparison's file."""

import json
import os

from support import PERCYCLE, main
from test_compare import EVERY_NEW, EVERY_OLD, CompareCase, ours, row


class StoredComparison(CompareCase):
    def test_it_is_written_as_compare_wrote_it(self):
        old = {**ours(*EVERY_OLD["rows"], row("slower > part", 40, kind="region"), clock="pmu"), "notes": ["a note"]}
        new = ours(*EVERY_NEW["rows"], row("slower > part", 50, kind="region"), clock="pmu")
        stored = self.output(old, new, "--format", "json", status=3)
        (self.folder / "changes.json").write_text("\ufeff" + stored, encoding="utf-8")
        for form in ("table", "md", "csv", "json"):
            again = self.run_program(PERCYCLE, "report", "changes.json", "--format", form, status=3).stdout
            self.assertEqual(again, self.output(old, new, "--format", form, status=3))

    def test_it_may_come_through_a_pipe_a_fifo_or_stdin(self):
        table = self.output(ours(row("a", 100)), ours(row("a", 200)), "--out", "changes.json", status=1)
        self.assertIn("1 slower", table)
        os.mkfifo(self.folder / "fifo")
        for script in (
            '"$0" report <(cat changes.json)',
            'cat changes.json | "$0" report /dev/stdin',
            '"$0" report /dev/stdin < changes.json',
            'timeout 60 dd if=changes.json of=fifo status=none & timeout 60 "$0" report fifo',
        ):
            self.assertEqual(self.run_program("bash", "-c", script, PERCYCLE).stdout, table, script)

    def test_paths_that_are_no_utf8_keep_their_bytes(self):
        folder, old, new, changes = map(os.fsdecode, (b"d\xe9", b"d\xe9/old\xff.json", b"n\xe8.json", b"c\xe7.json"))
        self.save(old, ours(row("a", 100)))
        self.save(new, ours(row("a", 200)))
        table = self.run_program(PERCYCLE, "compare", folder, f"{new},{new}", "--out", changes, status=1).stdout
        self.assertEqual(self.run_program(PERCYCLE, "report", changes).stdout, table)
        self.run_program(PERCYCLE, "report", f"{folder},{new}", "--out", f"{folder}/all.json")
        self.assertEqual(self.load(f"{folder}/all.json")["rows"][0]["calls"], 20)
        self.assert_refused([PERCYCLE, "compare", folder, new, "--out", old], "old\\xff.json is among the files")

    def test_a_slower_row_is_no_failure(self):
        self.output(ours(row("a", 100)), ours(row("a", 200)), "--out", "changes.json", status=1)
        self.assertIn("1 slower", self.run_program(PERCYCLE, "report", "changes.json").stdout)

    def test_what_cannot_be_done_names_its_cause(self):
        good = {"percycle_comparison": 1, "threshold": 0.05, "rows": [{"id": "a", "verdict": "same"}]}
        self.save("result.json", ours(row("a", 100)))
        for fault, flags, cause in (
            ({"percycle_comparison": 2}, [], "upgrade"),
            ({"percycle_comparison": "1"}, [], "in quotes"),
            ({"rows": [{"id": "a", "verdict": "same", "metric": "Cycles"}]}, [], "'metric'"),
            ({"rows": [{"id": "a", "verdict": "same", "ratio": 1}]}, [], "'metric'"),
            ({"rows": 3}, [], "'rows'"),
            ({"threshold": None}, [], "'threshold'"),
            ({"rows": [{"id": "a", "verdict": "odd"}]}, [], "row 1"),
            ({"rows": [None]}, [], "row 1"),
            ({}, ["--format", "gbench"], "for results"),
            ({}, ["--peaks", "peaks.json"], "for results"),
            ({}, ["result.json"], "a comparison, not a result"),
        ):
            (self.folder / "changes.json").write_text(json.dumps({**good, **fault}))
            self.assert_refused([PERCYCLE, "report", "changes.json", *flags], "changes.json", cause)


if __name__ == "__main__":
    main()
