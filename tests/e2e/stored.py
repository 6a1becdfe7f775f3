"""For tests that write result files of their own, and read what `percycle report` makes of them."""

import csv
import io
import json
import re

from support import PERCYCLE, Case, parse_json, rows_by_id


def timed_row(name, cycles, calls=1, /, **keys):
    """A benchmark's row with one sample, on a core of 2 GHz."""
    samples = {"cycles": [cycles], "ns": [cycles / 2]}
    timing = {"clock": "pmu", "cycles_per_call": cycles, "ns_per_call": cycles / 2, "samples": samples}
    return {"id": name, "kind": "bench", "calls": calls, **timing, **keys}


def region_row(name, cycles, calls=1, /, **keys):
    return timed_row(name, cycles, calls, **{"kind": "region", "cycles": cycles * calls, **keys})


class StoredCase(Case):
    def store(self, name, *rows, **context):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"percycle": 1, "context": {"clock": "pmu", **context}, "rows": rows}))
        return name

    def written(self, form, *arguments, status=0):
        return self.run_program(PERCYCLE, "report", *arguments, "--format", form, status=status).stdout

    def report(self, *arguments, status=0):
        """Returns the rows by ID, and keeps the whole result in `self.result` and its notes in `self.notes`."""
        self.result = parse_json(self.written("json", *arguments, status=status))
        self.notes = " | ".join(self.result.get("notes", []))
        return rows_by_id(self.result)

    def records(self, *arguments):
        return {record["id"]: record for record in csv.DictReader(io.StringIO(self.written("csv", *arguments)))}

    def cells(self, *arguments):
        """The Markdown tables: each row's filled cells, by heading."""
        rows, headings = {}, []
        for line in self.written("md", *arguments).splitlines():
            cells = [re.sub(r"\\|&emsp;", "", cell.strip()) for cell in line.split("|")[1:-1]]
            if line.startswith("| Name"):
                headings = cells
            elif line.startswith("| "):
                rows[cells[0]] = {heading: cell for heading, cell in zip(headings[1:], cells[1:]) if cell}
        return rows
