"""Hunts for models on which `solve` stalls, by crossing shapes, criteria, slips and bounds."""

import json
import math
import random
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import highs
from program import PROGRAM, print_table, unichain

DRAWS = 2000
INFEASIBLE = 3
#: For a state and a number of states: where each action aims, and where it may slip to.
Shape = Callable[[int, int, random.Random], tuple[list[int], list[int]]]


def _ring(state: int, count: int, _: random.Random) -> tuple[list[int], list[int]]:
    aims = [(state + step) % count for step in (-1, 1, 2)]
    return aims, [*aims, state]


def _line(state: int, count: int, _: random.Random) -> tuple[list[int], list[int]]:
    aims = [max(state - 1, 0), state, min(state + 1, count - 1)]
    return aims, aims[::2]


def _drift(state: int, count: int, _: random.Random) -> tuple[list[int], list[int]]:
    return [max(state - 1, 0), min(state + 1, count - 1)], [max(state - 1, 0)]


def _resets(state: int, count: int, rng: random.Random) -> tuple[list[int], list[int]]:
    return [(state + 1) % count, (state + 2) % count, rng.randrange(state + 1)], [0]


def _grid(state: int, count: int, _: random.Random) -> tuple[list[int], list[int]]:
    side = math.isqrt(count)
    aims = [to if 0 <= to < count and (to % side == state % side or to // side == state // side)
            else state for to in (state - 1, state + 1, state - side, state + side)]
    return aims, aims


def _lake(state: int, count: int, rng: random.Random) -> tuple[list[int], list[int]]:
    return ([state], [state]) if state and rng.random() < 0.1 else _grid(state, count, rng)


def _garnet(_: int, count: int, rng: random.Random) -> tuple[list[int], list[int]]:
    return rng.choices(range(count), k=3), rng.choices(range(count), k=2)


def _ends(state: int, count: int, rng: random.Random) -> tuple[list[int], list[int]]:
    return ([state], [state]) if state >= 0.9 * count else _garnet(state, count, rng)


SHAPES: list[Shape] = [_ring, _line, _drift, _resets, _grid, _lake, _garnet, _ends]


def draw(seed: int) -> dict[str, Any]:
    """A cmdp/1 document, whose name lists what was drawn."""
    rng = random.Random(seed)
    shape, count = rng.choice(SHAPES), round(20 * 30 ** rng.random())
    slip, penalty = rng.choice([0, 1e-6, 1e-3, 0.1, 0.4]), rng.choice([0, 0, 1e3, 1e6])
    bounds = rng.choice([0, 1, 2, 3, 5, 10])
    criterion = rng.choice(["average", "average", "discount", "ratio"])
    moves = [shape(state, count, rng) for state in range(count)]
    actions = max(len(aims) for aims, _ in moves)

    def table(value: Callable[[], float]) -> list[list[float]]:
        return [[value() for _ in range(actions)] for _ in range(count)]

    model: dict[str, Any] = {
        "format": "cmdp/1", "states": count, "actions": actions,
        "name": f"{shape.__name__[1:]} {count} {criterion} slip={slip} penalty={penalty} {bounds}",
        "transitions": [[state, action, to, chance] for state, (aims, slips) in enumerate(moves)
                        for action, aim in enumerate(aims)
                        for to, chance in [(aim, 1 - slip),
                                           *((s, slip / len(slips)) for s in slips)]
                        if chance],
        "reward": table(lambda: -penalty if penalty and rng.random() < 0.05 else rng.random())}
    level = rng.choice([0.35, 0.45, 0.55]) * (100 if criterion == "discount" else 1)
    model["constraints"] = [{"name": f"c{k}", "values": table(rng.random), "at_most": level}
                            for k in range(bounds)]
    if criterion == "discount":
        model["discount"] = 0.99
    if criterion == "ratio":
        model["per"] = {"name": "time", "values": table(lambda: 0.5 + rng.random())}
        for bound in model["constraints"]:
            bound["per"] = model["per"]
    return model


def hunt(folder: Path) -> None:
    """A stall takes over 20 times HiGHS's time, plus that of a Garnet of 1,000 states."""
    allowance = min(unichain("solve", "garnet:states=1000")["solve_seconds"] for _ in range(3))
    rows: list[list[object]] = []
    for seed in range(DRAWS):
        model = draw(seed)
        (folder / "model.json").write_text(json.dumps(model))
        try:
            run = subprocess.run([PROGRAM, "solve", folder / "model.json", "--json"],
                                 capture_output=True, timeout=10)
        except subprocess.TimeoutExpired:
            rows.append([seed, model["name"], "over 10", "", ""])
            continue
        if run.returncode == INFEASIBLE:
            continue
        if run.returncode:
            rows.append([seed, model["name"], "failed", "", ""])
            continue
        answer = json.loads(run.stdout)
        if (seconds := answer["solve_seconds"]) > allowance:
            peer = highs.best_seconds(model, answer["optimal_reward"], seconds / 20)
            if peer and seconds > 20 * peer + allowance:
                rows.append([seed, model["name"], seconds, peer, answer["method"]])
    print_table([f"seed, of {DRAWS}", "model", "our seconds", "HiGHS's", "method"], rows)
