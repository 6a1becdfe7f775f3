"""What tracking costs a launch and whether its times are the runtime's, on OpenCL."""

import json
import statistics
import tempfile
from pathlib import Path

from figure_tools import report, run_json


def tracking(build: Path, runs: int) -> None:
    """Bursts of launches with and without percycle_track_cl, in turns."""
    results, equal = [], 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "result.json"
        for _ in range(runs):
            results.append(run_json(build / "bench/figure_tracking", PERCYCLE_OUT=str(path)))
            (row,) = json.loads(path.read_text(encoding="utf-8"))["rows"]
            totals = (row["calls"], round(row["calls"] * row["ns_per_call"]))
            equal += totals == (results[-1]["launches"], results[-1]["device_ns"])
    report(f"Tracked device time equals the runtime's own, on {row['device']}", f"{equal} of {runs} runs", "all")
    for key, what, target in (
        ("launch_ns", "A launch alone, on its thread", ""),
        ("added_ns", "Tracking adds, on that thread", "2 us"),
        ("added_to_whole_ns", "Tracking adds, until all have completed", ""),
    ):
        values = [result[key] / 1000 for result in results]
        report(what, f"median {statistics.median(values):.2f} us, worst {max(values):.2f} us", target)
