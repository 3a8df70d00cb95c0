"""How time and memory grow with the model, the number of runs, the horizon and the threads."""

import json
from pathlib import Path

from program import Measured, measure, print_table, unichain

FAMILIES = [("garnet:states=10000,constraints=2", "garnet:states=100000,constraints=2"),
            ("buffer:states=100000", "buffer:states=1000000"),
            ("grid:size=32", "grid:size=101"),
            ("network:capacity=9", "network:capacity=21")]


def growth_row(name: str, small: Measured, large: Measured) -> list[object]:
    return [name, large.seconds, large.seconds / small.seconds, round(large.megabytes),
            large.megabytes / small.megabytes]


def grow_models(folder: Path) -> None:
    def read_and_solve(model: str) -> Measured:
        unichain("convert", model, folder / "model.json")
        return measure("solve", folder / "model.json")

    print_table(["read and solve", "seconds", "× a tenth", "MB", "× a tenth"],
                [growth_row(large, read_and_solve(small), read_and_solve(large))
                 for small, large in FAMILIES])


def grow_sweeps(folder: Path) -> None:
    def sweep(seeds: int, steps: float, threads: int = 2) -> tuple[object, ...]:
        grid = folder / f"{seeds}-{steps:.0f}-{threads}.json"
        grid.write_text(json.dumps({"format": "sweep/1", "models": ["ring"], "steps": steps,
                                    "seeds": seeds}))
        return "sweep", grid, "--out", grid.with_suffix(""), "--threads", threads

    few, many = sweep(1000, 1e4), sweep(10_000, 1e4)
    print_table(["sweep", "seconds", "× a tenth", "MB", "× a tenth"], [
        growth_row("10,000 runs", measure(*few), measure(*many)),
        growth_row("their resume", measure(*few), measure(*many)),
        growth_row("their plot", measure("plot", few[3]), measure("plot", many[3])),
        growth_row("2 runs of 1e8 steps", measure(*sweep(2, 1e7)), measure(*sweep(2, 1e8)))])
    print_table(["sweep", "1 thread / 2 threads"], [
        ["32 runs of 1e7 steps",
         measure(*sweep(32, 1e7, 1)).seconds / measure(*sweep(32, 1e7)).seconds]])
