"""This build against the release, which scripts/benchmark builds from git."""

import json
import subprocess
from pathlib import Path

from program import PROGRAM, RELEASE, measure, print_table, require, unichain
from published import cases

BAD_INPUT = 2
STEP_REPEATS = 3


def compare_files(folder: Path) -> None:
    rows: list[list[object]] = []

    def compare(name: str, *arguments: object, status: int = 0) -> list[str]:
        ours, theirs = (measure("solve", *arguments, "--json", program=program, statuses=(status,))
                        for program in (PROGRAM, RELEASE))
        rows.append([name, ours.seconds, theirs.seconds / ours.seconds, round(ours.megabytes),
                     round(theirs.megabytes)])
        return [ours.output, theirs.output]

    for name, (source, *flags), _ in cases("qcomp23"):
        if name not in ("vir3", "rab3"):
            continue
        unichain("convert", source, folder / "model.drn", *flags)
        ours, theirs = (json.loads(output)["optimal_reward"]
                        for output in compare(f"{name}, from DRN", folder / "model.drn", *flags))
        require(abs(ours / theirs - 1) < 1e-8, f"the release gives {theirs} for {name}")

    unichain("convert", "buffer:states=1000000", folder / "model.json")
    # A start that does not exist ends the run once the model is built.
    compare("reading the queue of 1e6 states", folder / "model.json", "--initial", "nowhere",
            status=BAD_INPUT)
    print_table(["whole run", "seconds", "release / ours", "MB", "release's MB"], rows)


def compare_steps(_: Path) -> None:
    """The least time of a few runs, which the two builds take in turn."""
    least: dict[tuple[str, ...], float] = {}
    for program in [PROGRAM, RELEASE] * STEP_REPEATS:
        report = subprocess.check_output([
            Path(program).parent / "benchmarks" / "inner_loops", "--benchmark_format=json",
            "--benchmark_filter=-^100/", "--benchmark_min_time=0.1"])
        for one in json.loads(report)["benchmarks"]:
            key = (program, *one["name"].split("/"))
            least[key] = min(least.get(key, one["cpu_time"]), one["cpu_time"])
    sizes = ("10", "1000")
    rows: list[list[object]] = []
    for step in (key[2:] for key in least if key[:2] == (PROGRAM, sizes[0])):
        rows.append([*step])
        for size in sizes:
            ours, theirs = least[(PROGRAM, size, *step)], least.get((RELEASE, size, *step))
            rows[-1] += [ours, theirs / ours if theirs else ""]
    print_table(["step", "policy", *(title for size in sizes
                                     for title in (f"ns, {size} states", "release / ours"))], rows)
