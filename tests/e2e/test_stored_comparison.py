"""`percycle report` given a comparison's file."""

import json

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

    def test_a_slower_row_is_no_failure(self):
        self.output(ours(row("a", 100)), ours(row("a", 200)), "--out", "changes.json", status=1)
        self.assertIn("1 slower", self.run_program(PERCYCLE, "report", "changes.json").stdout)

    def test_what_cannot_be_done_names_its_cause(self):
        good = {"percycle_comparison": 1, "threshold": 0.05, "rows": [{"id": "a", "verdict": "same"}]}
        for fault, flags, cause in (
            ({"percycle_comparison": 2}, [], "upgrade"),
            ({"rows": 3}, [], "'rows'"),
            ({"threshold": None}, [], "'threshold'"),
            ({"rows": [{"id": "a", "verdict": "odd"}]}, [], "row 1"),
            ({"rows": [None]}, [], "row 1"),
            ({}, ["--format", "gbench"], "for results"),
            ({}, ["--peaks", "peaks.json"], "for results"),
            ({}, ["changes.json"], "a comparison, not a result"),
        ):
            (self.folder / "changes.json").write_text(json.dumps({**good, **fault}))
            self.assert_refused([PERCYCLE, "report", "changes.json", *flags], "changes.json", cause)


if __name__ == "__main__":
    main()
