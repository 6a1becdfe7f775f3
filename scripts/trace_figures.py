"""What PERCYCLE_TRACE costs."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

from figure_tools import report, run_json

BURSTS = 20
FLOOD_CALLS = 10_000_000


def run(build: Path, extension: str, *arguments: object) -> Any:
    """Traced unless `extension` is empty."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/trace{extension}" if extension else ""
        return run_json(build / "bench/figure_trace", *arguments, PERCYCLE_TRACE=path)


def trace(build: Path, runs: int) -> None:
    """An empty region with and without a trace, in turns."""
    added: dict[str, list[float]] = {".json": [], ".csv": []}
    for _ in range(runs):
        for extension, differences in added.items():
            plain, traced = (statistics.median(run(build, kind, "bursts", BURSTS)) for kind in ("", extension))
            differences.append(traced - plain)
    for extension, differences in added.items():
        report(
            f"Added to a region by a {extension} trace",
            f"median {statistics.median(differences):.1f} ns, worst run {max(differences):.1f} ns",
            "25 ns",
        )
        plain_flood, flood = (run(build, kind, "flood", FLOOD_CALLS) for kind in ("", extension))
        report(f"Peak memory, 10 million calls into {extension}", f"{flood['peak_kib'] / 1024:.1f} MiB", "64 MiB")
        report(
            f"Added to each of those calls, which outrun the {extension} writer",
            f"{flood['cpu_ns'] - plain_flood['cpu_ns']:.0f} ns of the thread's CPU time, "
            f"{flood['ns'] - plain_flood['ns']:.0f} ns with its waits",
            "",
        )
