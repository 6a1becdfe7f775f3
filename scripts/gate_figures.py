"""How often `percycle ab` and `percycle compare` are right, on the four kernels of bench/figures/gate.c."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from figure_tools import report, run_json

# It keeps a CPU busy, and sweeps the shared cache.
LOAD = "data = bytearray(64 << 20)\nwhile True: bytes(data); sum(range(200000))"


@contextmanager
def machine(is_loaded: bool) -> Iterator[str]:
    """Runs the load, if asked, wherever the scheduler finds room for it. Gives the condition's name."""
    if not is_loaded:
        yield "idle"
        return
    with subprocess.Popen([sys.executable, "-c", LOAD]) as load:
        try:
            yield "loaded"
        finally:
            load.kill()


def binary(build: Path, extra_percent: int) -> Path:
    return build / f"bench/figure_gate_{extra_percent}"


def run_ab(build: Path, extra_percent: int, runs: int, *flags: str) -> tuple[list[Any], float]:
    """Returns the rows of every run, and the seconds a case. The new side is always a separate file."""
    with tempfile.TemporaryDirectory() as folder:
        new = shutil.copy(binary(build, extra_percent), folder)
        began = time.monotonic()
        command = [build / "percycle", "ab", binary(build, 0), new, "--format", "json", *flags]
        rows = [row for _ in range(runs) for row in run_json(*command)["rows"]]
    return rows, (time.monotonic() - began) / len(rows)


def share(rows: list[Any], *verdicts: str) -> str:
    """How many rows have one of the verdicts."""
    return f"{sum(row['verdict'] in verdicts for row in rows)} of {len(rows)}"


def misses(rows: list[Any]) -> str:
    """Which kernels the rows that were not called slower belong to."""
    counts = Counter(row["id"].split("/")[0] for row in rows if row["verdict"] != "slower")
    return "; missed: " + ", ".join(f"{name} {count}" for name, count in counts.most_common()) if counts else ""


def report_twins(what: str, rows: list[Any], seconds: float) -> None:
    measured = f"{share(rows, 'slower', 'faster')}; {share(rows, 'inconclusive')} inconclusive; {seconds:.2f} s a case"
    report(what, measured, "1 in 200")


def ab(build: Path, runs: int) -> None:
    """A build against its copy, and against 3% more work."""
    for is_loaded in (False, True):
        with machine(is_loaded) as condition:
            report_twins(f"`ab`, false alarms, {condition}", *run_ab(build, 0, 5 * runs))
            rows, seconds = run_ab(build, 3, (5 * runs + 1) // 2)
            measured = f"{share(rows, 'slower')}; {seconds:.2f} s a case{misses(rows)}"
            report(f"`ab`, 3% caught, {condition}", measured, "95 in 100; 1 s")


def ab_alone(build: Path, runs: int) -> None:
    """The memory-bound kernel by itself, with no other case to leave it time."""
    rows, seconds = run_ab(build, 3, 3 * runs, "--filter", "memory")
    report("`ab`, 3% caught, the memory-bound kernel alone", f"{share(rows, 'slower')}; {seconds:.2f} s a case", "")


def ab_small(build: Path, runs: int) -> None:
    """1% and 2% more work, at a threshold of 0.5%."""
    for is_loaded, extra_percent in itertools.product((False, True), (1, 2)):
        with machine(is_loaded) as condition:
            rows, seconds = run_ab(build, extra_percent, runs, "--threshold", "0.5%")
        measured = f"{share(rows, 'slower')}; {seconds:.2f} s a case{misses(rows)}"
        report(f"`ab --threshold 0.5%`, {extra_percent}% caught, {condition}", measured, "")


def ab_suite(build: Path, runs: int) -> None:
    """A suite of 100 cases against its copy."""
    copies = "copy=" + ",".join(map(str, range(25)))
    for is_loaded in (False, True):
        with machine(is_loaded) as condition:
            rows, seconds = run_ab(build, 0, (runs + 9) // 10, "--axis", copies)
        report_twins(f"`ab`, false alarms in a suite of 100, {condition}", rows, seconds)


def compare(build: Path, runs: int) -> None:
    """Stored runs, made in turns, and compared in every pairing."""
    for is_loaded in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            with machine(is_loaded) as condition:
                for run, extra in itertools.product(range(runs), (0, 20, 100)):
                    run_json(binary(build, extra), "--format", "json", "--out", f"{folder}/{extra}-{run}.json")
            rows: dict[int, list[Any]] = {0: [], 20: [], 100: []}
            for (old, new), extra in itertools.product(itertools.permutations(range(runs), 2), rows):
                files = [f"{folder}/0-{old}.json", f"{folder}/{extra}-{new}.json"]
                rows[extra] += run_json(build / "percycle", "compare", *files, "--format", "json")["rows"]
        measured = f"{share(rows[0], 'slower', 'faster')}; {share(rows[0], 'inconclusive')} inconclusive"
        report(f"`compare`, one build called slower or faster, {condition}", measured, "2 in 100")
        report(f"`compare`, a doubling caught, {condition}", share(rows[100], "slower") + misses(rows[100]), "all")
        latency = [row for row in rows[20] if row["id"].startswith("latency")]
        report(f"`compare`, 20% caught on the latency-bound kernel, {condition}", share(latency, "slower"), "9 in 10")


def count(build: Path, runs: int) -> None:
    """Whether --count repeats."""
    results = [run_json(binary(build, 0), "--count", "--format", "json")["rows"] for _ in range(runs)]
    distinct = {tuple(row["events"]["instructions"] for row in rows) for rows in results}
    report("`--count`, distinct results", f"{len(distinct)} in {runs} runs", "1")


def scale(build: Path, _runs: int) -> None:
    """The time and memory of `compare` at two sizes."""
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        sample = run_json(binary(build, 0), "--filter", "latency", "--rounds", "10", "--format", "json")
        for size in (10_000, 100_000):
            path = Path(folder) / f"{size}.json"
            rows = ",".join(json.dumps({**sample["rows"][0], "id": f"case/{index}"}) for index in range(size))
            path.write_text(f'{{"percycle": 1, "rows": [{rows}]}}')
            del rows  # a child's peak memory starts from its parent's present one
            with subprocess.Popen([build / "percycle", "compare", path, path], stdout=subprocess.DEVNULL) as child:
                usage = os.wait4(child.pid, 0)[2]
            costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    measured = "; ".join(f"{seconds:.1f} s, {mebibytes:.0f} MiB" for seconds, mebibytes in costs)
    report("`compare`, 10,000 and 100,000 rows a side", measured, "ten times")
