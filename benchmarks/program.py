"""Runs the `unichain` program and reads its JSON."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("UNICHAIN", str(ROOT / "build" / "unichain"))
BENCHMARKS = Path(PROGRAM).parent / "benchmarks"


def require(condition: object, failure: str) -> None:
    if not condition:
        raise SystemExit(failure)


def unichain(*arguments: object) -> Any:
    command = [PROGRAM, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    output: str


def measure(*arguments: object, statuses: tuple[int, ...] = (0,)) -> Measured:
    """The wall time and the peak memory of one command."""
    start = time.perf_counter()
    run = subprocess.run(["time", "--format=%M", PROGRAM, *map(str, arguments)],
                         capture_output=True, text=True)
    seconds = time.perf_counter() - start
    require(run.returncode in statuses, f"unichain {arguments} failed: {run.stderr}")
    return Measured(seconds, int(run.stderr.split()[-1]) / 1024, run.returncode, run.stdout)


def set_flags(settings: dict[str, object]) -> list[str]:
    return [f"--set={name}={value}" for name, value in settings.items()]


def print_table(header: list[str], rows: list[list[object]]) -> None:
    """As Markdown, with fractions cut to three digits."""
    print()
    lines: list[list[object]] = [[*header], ["---"] * len(header), *rows]
    for row in lines:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
