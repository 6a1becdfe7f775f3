"""The table, Markdown, CSV and JSON, with awkward labels; and `percycle report`."""

import csv
import html
import io
import json
import re
import unicodedata

from support import PERCYCLE, QUICK, Case, main, parse_json, program, rows_by_id

PROFILED = program("profiled")
LABELS = [
    'say "hi", twice',
    "=1+1",
    "@cmd",
    "-2",
    "a|b",
    "<b>bold</b> &amp;",
    "back\\slash",
    "*stars* `ticks` [x](y)",
    "two\nlines",
    "\x1b[31mred",
    "行列の積",
    "e\u0301",
    "%s%n",
    "a > b",
]


def width(text):
    return sum(
        0 if unicodedata.combining(each) else 2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text
    )


class Labels(Case):
    def write(self, name, labels=LABELS):
        self.run_program(PROFILED, "labelled", *labels, PERCYCLE_OUT=name)
        return (self.folder / name).read_bytes().decode()

    def test_json_keeps_every_label(self):
        result = parse_json(self.write("out.json"))
        self.assertEqual([row["name"] for row in result["rows"]], LABELS + ["literal"])
        self.assertEqual(result["threads"][0]["name"], LABELS[0])

    def test_bytes_that_are_no_utf8_are_spelt_out(self):
        result = parse_json(self.write("out.json", [b"caf\xe9", b"caf\xe8", b"\xed\xa0\x80"]))
        self.assertEqual([row["name"] for row in result["rows"]][:3], ["caf\\xe9", "caf\\xe8", "\\xed\\xa0\\x80"])

    def test_csv_has_one_header_equal_rows_and_no_formula(self):
        text = self.write("out.csv")
        header, *records = csv.reader(io.StringIO(text, newline=""))
        self.assertTrue(text.startswith("id,name,") and text.endswith("\r\n"))
        self.assertEqual({len(record) for record in records}, {len(header)})
        self.assertEqual(
            [record[1] for record in records[:-1]], ["'" + each if each[0] in "=@-" else each for each in LABELS]
        )
        self.assertEqual(header[-1], LABELS[0])

    def test_a_metric_cannot_take_a_fixed_columns_name(self):
        header = self.write("out.csv", ["calls"]).splitlines()[0].split(",")
        self.assertEqual((header.count("calls"), header[-1]), (1, "metric:calls"))

    def test_markdown_shows_labels_as_text(self):
        lines = [line for line in self.write("out.md").splitlines() if line.startswith("|")]
        cells = [re.findall(r"((?:\\.|[^|\\])*)\|", line[1:]) for line in lines]
        self.assertEqual(len({len(each) for each in cells}), 1)
        for label, (cell, *_) in zip(LABELS, cells[2:]):
            self.assertNotRegex(re.sub(r"\\.", "", cell), r"[<>*`\[\]]")
            shown = html.unescape(re.sub(r"\\(.)", r"\1", cell.strip()))
            self.assertEqual(shown, label.replace("\n", "\\n").replace("\x1b", "\\x1b"))

    def test_the_table_is_aligned_by_display_width(self):
        text = self.write("out.txt")
        _, header, *lines = text.splitlines()
        self.assertNotIn("\x1b", text)
        ends = {width(re.match(r".*?   +1(?= )", line)[0]) for line in lines[: len(LABELS) + 1]}
        self.assertEqual(ends, {header.index("Calls") + len("Calls")})


class Terminal(Case):
    COMMAND = (program("feature_bench"), "--filter", "^prepared", *QUICK)

    def test_a_terminal_gets_colour_and_progress(self):
        output = self.run_on_terminal(*self.COMMAND)
        self.assertIn("\x1b[1m", output)
        self.assertRegex(output, r"\rmeasuring +50%  prepared")

    def test_no_color_is_heeded(self):
        output = self.run_on_terminal(*self.COMMAND, NO_COLOR=1)
        self.assertIn("Cycles/call", output)
        self.assertNotRegex(output, r"\x1b\[\d+m")

    def test_a_pipe_gets_neither(self):
        done = self.run_program(*self.COMMAND)
        self.assertEqual(done.stderr, "")
        self.assertNotRegex(done.stdout, "[\x1b\r]")


class Report(Case):
    def report(self, *files):
        return parse_json(self.run_program(PERCYCLE, "report", *files, "--format", "json").stdout)

    def test_a_file_comes_through_whole(self):
        self.run_program(
            PROFILED, "labelled", *LABELS, PERCYCLE_OUT="regions.json", PERCYCLE_EVENTS="page-faults,r12345678"
        )
        self.run_program(PROFILED, "misused", PERCYCLE_OUT="misused.json")
        self.run_program(program("feature_bench"), "--threads", "1,9999", *QUICK, "--out", "bench.json")
        for name in ("regions.json", "misused.json", "bench.json"):
            self.assertEqual(self.report(name), self.load(name))

    def test_every_format_is_the_same_from_a_file_as_from_the_run(self):
        extensions = ("txt", "md", "csv")
        self.run_program(
            program("feature_bench"), *QUICK, "--out=run.json", *(f"--out=run.{each}" for each in extensions)
        )
        done = self.run_program(PERCYCLE, "report", "run.json", *(f"--out=again.{each}" for each in extensions))
        self.assertEqual(done.stdout, "")
        for each in extensions:
            self.assertEqual((self.folder / f"again.{each}").read_text(), (self.folder / f"run.{each}").read_text())

    def test_files_merge(self):
        for name in ("a.json", "b.json"):
            self.run_program(PROFILED, "nested", PERCYCLE_OUT=name)
        result = self.report("a.json", "b.json")
        row = rows_by_id(result)["outer > inner"]
        self.assertEqual((row["calls"], row["ops"], len(row["samples"]["cycles"])), (6, 6000, 2))
        self.assertEqual([thread["name"] for thread in result["threads"]], ["a.json: main", "b.json: main"])

    def test_the_way_a_file_was_saved_changes_nothing(self):
        self.run_program(PROFILED, "nested", PERCYCLE_OUT="clean.json")
        text = json.dumps(self.load("clean.json"), indent=4, sort_keys=True)
        (self.folder / "saved.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n")
        self.assertEqual(self.report("saved.json"), self.report("clean.json"))

    def test_a_bad_file_is_refused_with_its_name_and_the_cause(self):
        good = '{"percycle": 1, "rows": [{"id": "a", "calls": 1}]}'
        for content, cause in (
            (b" \n", "empty"),
            (good[:30], "cut short"),
            ("{]", "bad JSON at line 1"),
            (good + good, "more text"),
            ("[1]", "not a result"),
            ('{"percycle": 2}', "newer"),
            ('{"percycle": 1}', "'rows'"),
            ('{"percycle": "1"}', "not text"),
            (good.replace("1}", '1, "kind": "Bench"}'), "one of bench, region, gpu, not 'Bench'"),
            (good.replace("1}", '"many"}'), "'calls'"),
            (good.replace("1}", "-1}"), "'calls'"),
            (good.replace("}]", '}, {"id": "a"}]'), "twice"),
            (good.encode("utf-16"), "UTF-16"),
            ("id,name,calls\r\n", "CSV"),
            ("     Calls   Cycles/call\n", "--out FILE.json"),
        ):
            (self.folder / "bad.json").write_bytes(content if isinstance(content, bytes) else content.encode())
            self.assert_refused([PERCYCLE, "report", "bad.json"], "bad.json: ", cause)
        self.assert_refused([PERCYCLE, "report", "absent.json"], "absent.json: No such file")
        self.assert_refused([PERCYCLE, "report"], "at least one")
        self.assert_refused([PERCYCLE, "frobnicate"], "unknown command")

    def test_a_file_cut_at_any_byte_is_called_cut_short(self):
        text = '{"rows": [{"id": "a"}, {"id": "b"} ] , "x": [null], "percycle" : 1, "threads": []}'
        for end in range(1, len(text)):
            (self.folder / "bad.json").write_text(text[:end])
            self.assert_refused([PERCYCLE, "report", "bad.json"], "cut short")

    def test_the_first_fault_of_syntax_or_format_comes_before_a_bad_row(self):
        for content, cause in (
            ('{"rows": [{"id": 1},\n{"id": "b"}\n{"id": "c"}], "percycle": 1}', "line 3: array value separator"),
            ('{"rows": [\n{"id": "a,\n"calls": 1}], "percycle": 1}', "bad JSON at line 3"),
            ('{"rows": []\n"percycle": 1}', "line 2: object value separator"),
            ('{"rows" [], "percycle": 1}', "line 1: object property name separator"),
            ('{"rows": [{"id": 1}], "percycle": 2}', "newer"),
            ('{"rows": [{"id": "a"}, null, {"id": 1}], "percycle": 1}', "row 2 is not an object"),
        ):
            (self.folder / "bad.json").write_text(content)
            self.assert_refused([PERCYCLE, "report", "bad.json"], cause)

    def test_a_file_past_the_limit_is_refused_unread(self):
        with open(self.folder / "huge.json", "wb") as file:
            file.truncate(1 << 36)
        self.assert_refused([PERCYCLE, "report", "huge.json"], "limit of 512 MiB")


if __name__ == "__main__":
    main()
