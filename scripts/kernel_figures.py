"""The bundled kernels beside the core's limit, likwid-bench and OpenBLAS."""

import itertools
import os
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from figure_tools import report, run_json

LIKWID_SECONDS = 0.05
LIKWID_FINALISTS = 2
# What likwid-bench calls each of our kernels, and the arrays that it has. Its own "triad" has four.
LIKWID_FAMILIES = {"read": ("load", 1), "copy": ("copy", 2), "triad": ("stream", 3)}
OPENBLAS_CORES = {"avx2": "Haswell", "avx512": "SkylakeX"}
FLOAT_LANES = {"scalar": 1, "neon": 4, "avx2": 8, "avx512": 16}


def rows_of(binary: Path, *flags: object, **variables: str) -> list[Any]:
    return [row for row in run_json(binary, "--format", "json", *flags, **variables)["rows"] if " > " not in row["id"]]


def fma(build: Path, runs: int) -> None:
    """Against 2 ops for each lane of each FMA unit. The units are the whole number nearest to the best rate."""
    rows = [row for _ in range(runs) for row in rows_of(build / "bench_peak", "--filter", "^peak/type=(float|double)")]
    variant = next(note.split()[1] for note in rows[0]["notes"] if note.startswith("variant: "))
    for kind, lanes in (("float", FLOAT_LANES[variant]), ("double", max(FLOAT_LANES[variant] // 2, 1))):
        rates = [row["ops_per_cycle"] for row in rows if row["params"]["type"] == kind]
        limit, median = round(max(rates) / (2 * lanes)) * 2 * lanes, statistics.median(rates)
        report(
            f"FMA peak, {kind}, of {limit} ops per cycle",
            f"median {median:.2f} ({median / limit:.1%}), worst run {min(rates) / limit:.1%}",
            "98%",
        )


def openblas_choice(binary: Path) -> dict[str, str]:
    """On an x86 CPU newer than itself, OpenBLAS falls back to SSE3, which is no rival. It is then told what to run."""
    ours, theirs = (row["notes"][0] for row in rows_of(binary, "--axis", "n=64", "--rounds", 1))
    return {"OPENBLAS_CORETYPE": OPENBLAS_CORES[ours]} if "Prescott" in theirs and ours in OPENBLAS_CORES else {}


def sgemm(build: Path, runs: int) -> None:
    """One driver runs both, round by round in turns."""
    binary = build / "bench/figure_sgemm"
    choice = openblas_choice(binary)
    results = [rows_of(binary, **choice) for _ in range(runs)]
    report("sgemm's rivals", " and ".join(row["notes"][0] for row in results[0][:2]), "")
    for index in range(0, len(results[0]), 2):
        ours, theirs = ([rows[index + side]["ops_per_cycle"] for rows in results] for side in (0, 1))
        ratios = [own / other for own, other in zip(ours, theirs)]
        report(
            f"sgemm over one-thread OpenBLAS, n = {results[0][index]['params']['n']}",
            f"{statistics.median(ours):.1f} and {statistics.median(theirs):.1f} ops per cycle; "
            f"median ratio {statistics.median(ratios):.3f}, worst {min(ratios):.3f}",
            "0.9",
        )


def likwid_rate(test: str, size: int, iterations: int) -> tuple[float, int]:
    """Its GB/s, and the CPU that it chose. It gets huge pages, as ours do."""
    done = subprocess.run(
        ["likwid-bench", "-t", test, "-w", f"N:{size}B:1", "-i", str(iterations)],
        env={**os.environ, "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"},
        capture_output=True,
        text=True,
        check=False,
    )
    found = re.search(r"(?s)Global Thread 0 running on hwthread (\d+).*MByte/s:\s+([\d.]+)", done.stdout)
    if not found:
        raise RuntimeError(f"likwid-bench -t {test} failed: {done.stderr}")
    return float(found[2]) / 1000, int(found[1])


def own_rate(binary: Path, name: str, n: int, cpu: int) -> float:
    """GB/s by the mean of all calls in one process, which is what likwid-bench reports: no quiet batch is preferred."""
    flags = ["--filter", f"^{name}/", "--axis", f"n={n}", "--cpu", cpu, "--rounds", 1]
    (row,) = rows_of(binary, *flags, "--budget", f"{3 * LIKWID_SECONDS}s")
    mean_ns = row["mean_cycles_per_call"] * row["ns_per_call"] / row["cycles_per_call"]
    return float((row["bytes_read"] + row["bytes_written"]) / row["calls"] / mean_ns)


def likwid_tests(family: str, in_memory: bool) -> list[str]:
    """Its vector kernels of that family for this CPU. Those with non-temporal stores compete only in memory."""
    listing = subprocess.run(["likwid-bench", "-a"], capture_output=True, text=True, check=True).stdout
    flags = Path("/proc/cpuinfo").read_text().split()
    lacking = [word for word in ("avx", "fma", "avx512f", "sve") if word not in flags]
    names = re.findall(rf"(?m)^({family}(?:_\w+)?) - ", listing)
    vectors = [name for name in names if re.search("sse|avx|neon|sve", name)]
    vectors = [name for name in vectors if not any(word.rstrip("f") in name for word in lacking)]
    return [name for name in vectors or names if in_memory or "_mem" not in name]


def beside_likwid(build: Path, runs: int, kernel: str, level: str, size_on_axis: str) -> None:
    """Every kernel of likwid's has one run, and its best few then have fresh ones. Each is paired with ours."""
    family, arrays = LIKWID_FAMILIES[kernel]
    binary, name = build / f"bench_{kernel}", kernel + "_nt" * (level == "memory" and kernel != "read")
    (first,) = rows_of(binary, "--filter", f"^{name}/", "--axis", f"n={size_on_axis}", "--rounds", 1)
    n = first["params"]["n"]
    size, iterations = 4 * arrays * n, max(round(LIKWID_SECONDS * 1e9 / first["ns_per_call"]), 4)

    def pair(test: str) -> tuple[float, float]:
        """Ours runs right after theirs, which sleeps for a second first: a neighbour comes and goes in less."""
        theirs, cpu = likwid_rate(test, size, iterations)
        return own_rate(binary, name, n, cpu), theirs

    def ratio(test: str) -> float:
        return statistics.median(ours / theirs for ours, theirs in pairs[test])

    pairs = {test: [pair(test)] for test in likwid_tests(family, level == "memory")}
    pairs = {test: [] for test in sorted(pairs, key=ratio)[:LIKWID_FINALISTS]}
    for _, test in itertools.product(range(runs), pairs):
        pairs[test].append(pair(test))
    best = min(pairs, key=ratio)
    own, other = (statistics.median(rates) for rates in zip(*pairs[best]))
    ratios = sorted(ours / theirs for ours, theirs in pairs[best])
    report(
        f"{name} in {level} ({size >> 10} KiB) over {best}",
        f"{own:.1f} and {other:.1f} GB/s; median ratio {ratio(best):.3f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}",
        "1",
    )


def likwid(build: Path, runs: int) -> None:
    """read, copy and triad, at the suite's own sizes."""
    for kernel, divisor in (("read", 8), ("copy", 16), ("triad", 32)):
        for level, size in (
            ("L1", f"@L1/{divisor}"),
            ("L2", f"@L2/{divisor}"),
            ("memory", f"@memory/{min(divisor // 2, 8)}"),
        ):
            beside_likwid(build, runs, kernel, level, size)


def suite_time(build: Path, runs: int) -> None:
    """Default runs, of which a few are enough."""
    for what, target, program, flags in (
        ("The whole suite", "60 s", "bench/all_benchmarks", ""),
        ("percycle machine --peaks", "10 s", "percycle", "machine --peaks"),
    ):
        seconds = []
        for _ in range(min(runs, 3)):
            began = time.monotonic()
            run_json(build / program, *flags.split(), "--format", "json")
            seconds.append(time.monotonic() - began)
        report(f"{what}: slowest of {len(seconds)} runs", f"{max(seconds):.1f} s", target)
