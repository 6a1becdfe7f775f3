"""How often `percycle ab` and `percycle compare` are right, on the programs of bench/figures with planted work."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from figure_tools import report, run_json

# It keeps a CPU busy, and sweeps the shared cache.
LOAD = "data = bytearray(64 << 20)\nwhile True: bytes(data); sum(range(200000))"


@contextmanager
def machine(is_loaded: bool) -> Iterator[str]:
    """Runs two loads, if asked, wherever the scheduler finds room for them. Gives the condition's name."""
    with ExitStack() as stack:
        for _ in range(2 * is_loaded):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", LOAD])).kill)
        yield "loaded" if is_loaded else "idle"


def binary(build: Path, extra_percent: int, name: str = "gate") -> Path:
    return build / f"bench/figure_{name}_{extra_percent}"


def run_ab(build: Path, name: str, extra_percent: int, runs: int, *flags: str) -> tuple[list[Any], float]:
    """Returns the rows of every run, and the seconds a case. The new side is always a separate file."""
    with tempfile.TemporaryDirectory() as folder:
        new = shutil.copy(binary(build, extra_percent, name), folder)
        began = time.monotonic()
        command = [build / "percycle", "ab", binary(build, 0, name), new, "--format", "json", *flags]
        rows = [row for _ in range(runs) for row in run_json(*command)["rows"]]
    return rows, (time.monotonic() - began) / len(rows)


def share(rows: list[Any], *verdicts: str) -> str:
    """How many rows have one of the verdicts."""
    return f"{sum(row['verdict'] in verdicts for row in rows)} of {len(rows)}"


def misses(rows: list[Any], verdict: str = "slower") -> str:
    """Which cases the rows with another verdict belong to."""
    counts = Counter(row["id"] for row in rows if row["verdict"] != verdict)
    return "; missed: " + ", ".join(f"{name} {count}" for name, count in counts.most_common()) if counts else ""


def describe_twins(rows: list[Any], seconds: float) -> str:
    undecided = sum(row.get("may_hide_slowdown", False) for row in rows)
    return (
        f"{share(rows, 'slower', 'faster')} alarms; {share(rows, 'same')} same; {undecided} exit 4; "
        f"{seconds:.2f} s a case{misses(rows, 'same')}"
    )


def describe_catches(rows: list[Any], seconds: float) -> str:
    return f"{share(rows, 'slower')}; {seconds:.2f} s a case{misses(rows)}"


def ab(build: Path, runs: int, is_loaded: bool = False) -> None:
    """A build against its copy, and against 3% more work."""
    twins, catches = ("80% same; 1% exit 4", "95%") if is_loaded else ("95% same", "99%")
    with machine(is_loaded) as condition:
        measured = describe_twins(*run_ab(build, "libraries", 0, round(3.4 * runs)))
        report(f"`ab`, a build against its copy, {condition}", measured, f"0.1% alarms; {twins}")
        measured = describe_catches(*run_ab(build, "libraries", 3, runs))
        report(f"`ab`, 3% caught, {condition}", measured, f"{catches}; 1 s")


def ab_loaded(build: Path, runs: int) -> None:
    ab(build, runs, is_loaded=True)


def ab_small(build: Path, runs: int) -> None:
    """1% more work, at a threshold of 0.5%."""
    measured = describe_catches(*run_ab(build, "libraries", 1, (runs + 2) // 3, "--threshold", "0.5%"))
    report("`ab --threshold 0.5%`, 1% caught, idle", measured, "95%")


def ab_rare(build: Path, runs: int) -> None:
    """20% more work that only rare calls pay."""
    for is_loaded in (False, True):
        with machine(is_loaded) as condition:
            rows, seconds = run_ab(build, "rare_cost", 20, (runs + 2) // 3)
        report(f"`ab`, a rare 20% caught, {condition}", describe_catches(rows, seconds), "all")


def ab_suite(build: Path, _runs: int) -> None:
    """A suite of 1,000 short cases against its copy."""
    copies = "copy=" + ",".join(map(str, range(334)))
    rows, seconds = run_ab(build, "gate", 0, 1, "--filter", "latency|simd|branchy", "--axis", copies)
    report("`ab`, a suite of 1,002 short cases", describe_twins(rows, seconds), "0.6 s a case")


def ab_bias(build: Path, runs: int) -> None:
    """Twice the working set, in pairs and in runs that have the caches to themselves."""
    paired: dict[str, list[float]] = {}
    plain: dict[str, list[float]] = {}
    for _ in range((runs + 1) // 2):
        for row in run_ab(build, "working_set", 100, 1)[0]:
            paired.setdefault(row["id"], []).append(row["ratio"])
        flags = ["--rounds", "4", "--budget", "500ms", "--format", "json"]
        sides = (run_json(binary(build, extra, "working_set"), *flags)["rows"] for extra in (0, 100))
        for old, new in zip(*sides):
            plain.setdefault(old["id"], []).append(new["ns_per_call"] / old["ns_per_call"])
    for name, ratios in plain.items():
        measured = " and ".join(
            f"{statistics.median(each):.2f} ({min(each):.2f} to {max(each):.2f})" for each in (paired[name], ratios)
        )
        report(f"`ab` and plain runs, {name}", measured, "equal")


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
