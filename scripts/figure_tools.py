"""What the modules that measure figures share."""

import json
import os
import subprocess
from typing import Any


def run_json(*command: object, **variables: str) -> Any:
    """Runs a program that prints JSON."""
    arguments = [str(word) for word in command]
    done = subprocess.run(arguments, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 4):  # 1 and 4 are verdicts.
        raise RuntimeError(f"{arguments} failed: {done.stderr}")
    return json.loads(done.stdout)


def report(what: str, measured: str, target: str) -> None:
    print(f"| {what} | {measured} | {target} |", flush=True)
