"""Lines and planes of any size, on which policy iteration has a long way to go."""

import json
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path


@dataclass
class Sketch:
    """A model with one reward and at most one bounded cost, filled state by state."""
    actions: int
    bound: float | None
    transitions: list[tuple[int, int, int, float]] = field(default_factory=list)
    rewards: list[list[float]] = field(default_factory=list)
    costs: list[list[float]] = field(default_factory=list)

    def add_state(self, moves: list[list[tuple[int, float]]], rewards: list[float],
                  costs: list[float]) -> None:
        state = len(self.rewards)
        self.transitions += [(state, action, *move) for action, own in enumerate(moves)
                             for move in own]
        self.rewards.append(rewards)
        self.costs.append(costs)

    def write(self, path: Path) -> None:
        model = {"format": "cmdp/1", "states": len(self.rewards), "actions": self.actions,
                 "transitions": self.transitions, "reward": self.rewards}
        if self.bound is not None:
            model["constraints"] = [{"name": "cost", "values": self.costs, "at_most": self.bound}]
        path.write_text(json.dumps(model))


def corridor(states: int, rng: random.Random) -> Sketch:
    """Each action goes its own way 7 times in 10. Rewards and costs are uniform."""
    sketch = Sketch(actions=2, bound=0.4)
    for state in range(states):
        down, up = max(state - 1, 0), min(state + 1, states - 1)
        draws = [rng.random() for _ in range(4)]
        sketch.add_state([[(down, 0.7), (up, 0.3)], [(down, 0.3), (up, 0.7)]],
                         draws[::2], draws[1::2])
    return sketch


def stopping(states: int, _: random.Random) -> Sketch:
    """Every state can be kept for ever. Each pays less than the one before, except the last."""
    sketch = Sketch(actions=2, bound=None)
    for state in range(states):
        is_last = state == states - 1
        sketch.add_state([[(state, 1)], [(state + (not is_last), 1)]],
                         [(states - state) / (2 * states) + is_last, 0], [0, 0])
    return sketch


def square(states: int, rng: random.Random, slip: float, traps: bool) -> Sketch:
    """The far corner pays and one cell in 20 costs. Both are traps, or the corner restarts."""
    side = round(math.sqrt(states))
    sketch = Sketch(actions=4, bound=0.5 if traps else 0.002)
    for state in range(side * side):
        row, column = divmod(state, side)
        is_goal = state == side * side - 1
        is_hole = state > 0 and not is_goal and rng.random() < 0.05
        across = [state - (column > 0), state + (column < side - 1)]
        along = [state - side * (row > 0), state + side * (row < side - 1)]
        moves = [[(aim, 1 - slip), *((other, slip / 2) for other in sides if slip)]
                 for aims, sides in [(across, along), (along, across)] for aim in aims]
        if is_goal or (traps and is_hole):
            moves = [[(state if traps else 0, 1)]] * 4
        sketch.add_state(moves, [float(is_goal)] * 4, [float(is_hole)] * 4)
    return sketch


FAMILIES: dict[str, Callable[[int, random.Random], Sketch]] = {
    "corridor": corridor,
    "stopping": stopping,
    "goal": partial(square, slip=0.2, traps=False),
    "lake": partial(square, slip=0.2, traps=True),
    "maze": partial(square, slip=0, traps=False),
}
