"""The public benchmarks of model checkers, built from their source files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from program import ROOT, measure, print_table, require

PUBLIC = ROOT.parent / "shared" / "public"
MOST_STATES = 3_600_000
INFEASIBLE = 3


def cases(collection: str) -> Iterator[tuple[str, list[object], dict[str, Any]]]:
    """Each case's name, the arguments of `solve`, and what is published about it."""
    folder = PUBLIC / collection
    if not folder.exists():
        print(f"\nSkipped, as there is no {folder}")
        return
    for case in json.loads((folder / "index.json").read_text())["cases"]:
        _, file, *flags = case["run"]
        constants = [flags[flags.index("--const") + 1]] if "--const" in flags else []
        yield " ".join([Path(file).stem, *constants]), [folder / file, *flags], case


def compare_with_published(_: Path) -> None:
    rows: list[list[object]] = []
    for name, arguments, case in cases("qcomp23"):
        if case["published_states"] > MOST_STATES:
            continue
        run = measure("solve", *arguments, "--json", statuses=(0, INFEASIBLE))
        reward = json.loads(run.output).get("optimal_reward") if run.status == 0 else None
        verdict = reward is not None and reward >= case["threshold"]
        require(case["achievable"] in (None, verdict), f"{name} has the wrong verdict")
        rows.append([name, case["published_states"], "infeasible" if reward is None else reward,
                     run.seconds, round(run.megabytes), case["storm_seconds"],
                     case["multigain_seconds"]])
    print_table(["QComp 2023", "states", "optimum", "seconds", "MB", "Storm", "MultiGain"], rows)

    rows = []
    for name, arguments, case in cases("qvbs"):
        if not case.get("large"):
            continue
        run = measure("solve", *arguments, "--json")
        difference = abs(json.loads(run.output)["optimal_reward"] - case["optimal_reward"])
        require(difference < 1e-9, f"{name} differs from its reference value by {difference}")
        rows.append([name, case["state_count"], difference, run.seconds, round(run.megabytes)])
    print_table(["QVBS", "states", "difference", "seconds", "MB"], rows)
