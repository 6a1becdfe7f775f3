"""How true a bench binary's ratios to a baseline are, and how well it finds a learnt input."""

import statistics
from collections import Counter
from pathlib import Path

from figure_tools import report, run_json
from gate_figures import binary, machine


def baseline(build: Path, runs: int) -> None:
    """Variants that do 2% and 50% more work."""
    flags = ["--axis", "parts=100,102,150", "--baseline", "parts=100", "--format", "json"]
    for is_loaded in (False, True):
        errors: dict[str, list[float]] = {}
        with machine(is_loaded) as condition:
            rows = [row for _ in range(runs) for row in run_json(binary(build, 0), *flags)["rows"]]
        for row in rows:
            if "baseline" in row:
                error = abs(row["baseline"]["ratio"] * 100 / row["params"]["parts"] - 1)
                errors.setdefault(row["id"].split("/")[0], []).append(error)
        for name, each in errors.items():
            measured = f"median {statistics.median(each):.2%}, worst {max(each):.2%} of {len(each)}"
            report(f"`--baseline`, the error for {name}, {condition}", measured, "0.5%")


def learnt_input(build: Path, runs: int) -> None:
    """A row is truly learnt if its kernel's many inputs take 30% longer, and sound if they are always within 10%."""
    program = build / "bench/figure_learnt_input"
    results = [run_json(program, "--format", "json")["rows"] for _ in range((runs + 2) // 3)]
    fastest = {row["id"]: min(rows[i]["cycles_per_call"] for rows in results) for i, row in enumerate(results[0])}
    totals: Counter[bool] = Counter()
    wrong: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    recovered = []
    for row in (row for rows in results for row in rows):
        real = fastest[row["id"].replace("pool=few", "pool=many")]
        is_learnt = real / row["cycles_per_call"] >= 1.3
        if not is_learnt and real / fastest[row["id"]] >= 1.1:
            continue
        totals[is_learnt] += 1
        wrong[is_learnt][row["id"]] += is_learnt != ("learnt-input" in row["note_kinds"])
        if is_learnt and "scrambled" in row:
            recovered.append(row["scrambled"]["cycles_per_call"] / real)
    for is_learnt, what, target in ((True, "Learnt inputs missed", "1 in 10"), (False, "Sound ones marked", "1 in 20")):
        names = ", ".join(f"{name} {count}" for name, count in wrong[is_learnt].items() if count)
        report(what, f"{sum(wrong[is_learnt].values())} of {totals[is_learnt]}: {names}", target)
    report("The scrambled figure over the real one", f"median {statistics.median(recovered):.2f}", "")
