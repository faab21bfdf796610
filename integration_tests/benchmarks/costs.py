"""What a process costs: wall time, CPU time and peak memory. And a table of targets."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

QUIET = {"DO_NOT_TRACK": "1", "DBT_COLIBRI_NO_VERSION_CHECK": "1"}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Figure(NamedTuple):
    name: str
    value: float
    target: float


def print_figures(figures: list[Figure]) -> None:
    print(f"\n| {'':54} | Figure | At most | {'':7} |\n|---|---|---|---|")
    for name, value, target in figures:
        verdict = "met" if value <= target else "NOT MET"
        print(f"| {name:54} | {value:6.2f} | {target:7g} | {verdict:7} |")


def dbt(folder: Path, *arguments: str) -> list[str]:
    """The command line of dbt in a project that holds its own profile."""
    folders = ["--project-dir", str(folder), "--profiles-dir", str(folder)]
    return [str(Path(sys.executable).parent / "dbt"), "--quiet", *arguments, *folders]


def measure(command: list[str]) -> Cost:
    """Through a small process, since a child starts from the peak memory of its parent."""
    done = subprocess.run([sys.executable, __file__, *command], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return Cost(*map(float, done.stdout.split()))


def _run(command: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | QUIET)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"failed: {' '.join(command)}\n{output.read()[-4000:]}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak)


def medians(
    commands: dict[str, list[str]], runs: int, before_each: Callable[[], None] = lambda: None
) -> dict[str, Cost]:
    """The commands take turns, so that a change in the machine's load falls on all alike."""
    rounds: list[dict[str, Cost]] = [{} for _ in range(runs)]
    for costs in rounds:
        for name, command in commands.items():
            before_each()
            costs[name] = measure(command)
    return {
        name: Cost(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True)))
        for name in commands
    }


if __name__ == "__main__":
    print(*_run(sys.argv[1:]))
