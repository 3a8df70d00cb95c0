"""Costs that have no peer: reading large files, and a learner's step beside the simulator's."""

import json
import subprocess
from pathlib import Path

from program import BENCHMARKS, measure, print_table, unichain
from published import cases

BAD_INPUT = 2


def time_files(folder: Path) -> None:
    runs = {}
    for name, (source, *flags), _ in cases("qcomp23"):
        if name in ("vir3", "rab3"):
            unichain("convert", source, folder / "model.drn", *flags)
            runs[f"{name}, from DRN"] = measure("solve", folder / "model.drn", *flags, "--json")
    unichain("convert", "buffer:states=1000000", folder / "model.json")
    # A start that does not exist ends the run once the model is built.
    runs["reading the queue of 1e6 states"] = measure(
        "solve", folder / "model.json", "--initial", "nowhere", statuses=(BAD_INPUT,))
    print_table(["whole run", "seconds", "MB"],
                [[name, run.seconds, round(run.megabytes)] for name, run in runs.items()])


def time_steps(_: Path) -> None:
    report = subprocess.check_output([
        BENCHMARKS / "inner_loops", "--benchmark_format=json", "--benchmark_min_time=0.1",
        "--benchmark_repetitions=3"])
    least: dict[str, float] = {}
    for one in json.loads(report)["benchmarks"]:
        if one["run_type"] == "iteration":
            least[one["name"]] = min(least.get(one["name"], one["cpu_time"]), one["cpu_time"])
    print_table(["states/step/policy", "ns", "× the bare step"],
                [[name, cost, cost / least[name.split("/")[0] + "/bare/fixed"]]
                 for name, cost in least.items()])
