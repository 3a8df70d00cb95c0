"""The states that a step function reaches."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Entries
from ._core import InputError

#: A probability, a next state, and perhaps a reward or a dict of signals.
Step: TypeAlias = Callable[[Any, Any], Iterable[tuple[Any, ...]] | None]
Actions: TypeAlias = Iterable[Hashable] | Callable[[Any], Iterable[Hashable]]


@dataclass
class Explored:
    rates: bool
    states: dict[Any, int] = field(default_factory=dict)
    actions: dict[Any, int] = field(default_factory=dict)
    rows: list[tuple[int, int, int, float]] = field(default_factory=list)
    #: For each row.
    earned: list[Mapping[str, float]] = field(default_factory=list)

    def entries(self) -> Entries:
        return Entries(np.array(self.rows, dtype=float).reshape(-1, 4), len(self.states),
                       max(len(self.actions), 1))

    def signals(self, per_event: list[str]) -> dict[str, Array]:
        entries = self.entries()
        names = dict.fromkeys(name for earned in self.earned for name in earned)
        tables = {}
        for name in sorted(names, key=lambda name: name != "reward"):
            values = np.array([earned.get(name, 0) for earned in self.earned])
            is_per_time = self.rates and name not in per_event
            tables[name] = (self._per_time(entries, values, name) if is_per_time
                            else entries.means(values))
        return tables

    def _per_time(self, entries: Entries, values: Array, name: str) -> Array:
        pairs = entries.column(0), entries.column(1)
        for state in np.setdiff1d(range(entries.states), pairs[0])[:1]:
            raise InputError(f"step gave nothing in state {list(self.states)[state]!r}, so {name} "
                             "has no value there; an absorbing state yields (0, state, signals)")
        # An outcome at the rate 0 counts only where there is no other.
        counts = (entries.rows[:, 3] > 0) | (entries.sums(1)[pairs] == 0)
        table = np.zeros((entries.states, entries.actions))
        table[pairs[0][counts], pairs[1][counts]] = values[counts]
        for row in np.flatnonzero(counts & ~np.isclose(table[pairs], values, 1e-12, 0, True))[:1]:
            raise InputError(
                f"{name} differs among the outcomes of step({list(self.states)[pairs[0][row]]!r}, "
                f"{list(self.actions)[pairs[1][row]]!r}), but with rates a signal is for each unit "
                f"of time; if it is paid at each transition, give per_event={name!r}")
        return table

    def coordinates(self) -> Array | None:
        """The states themselves, when they are numbers or tuples of them."""
        points = [state if isinstance(state, tuple) else (state,) for state in self.states]
        is_plain = all(len(point) == len(points[0])
                       and all(isinstance(x, (int, float, np.number)) for x in point)
                       for point in points)
        return np.array(points, dtype=float) if is_plain else None

    def add(self, state: Any, action: Any, outcome: Any) -> None:
        try:
            chance, successor, *rest = outcome
            earned, = rest or [{}]
            earned = earned if isinstance(earned, Mapping) else {"reward": earned}
            earned = {str(name): float(value) for name, value in earned.items()}
            if float(chance) == 0:
                if not self.rates:
                    return
                successor = state
            self.rows.append((
                self.states[state], self.actions.setdefault(action, len(self.actions)),
                self.states.setdefault(successor, len(self.states)), float(chance)))
        except (TypeError, ValueError) as error:
            raise InputError(f"step({state!r}, {action!r}) gave {outcome!r}, which is no "
                             f"(probability, next state, signals) with a hashable state: {error}"
                             ) from None
        self.earned.append(earned)


def explore(step: Step, starts: Iterable[Hashable], actions: Actions, limit: int,
            rates: bool) -> Explored:
    found = Explored(rates, {start: index for index, start in enumerate(starts)})
    if not callable(actions):
        actions = list(actions)
        found.actions = {action: index for index, action in enumerate(actions)}
    waiting = list(found.states)
    for state in waiting:
        for action in actions(state) if callable(actions) else actions:
            for outcome in step(state, action) or ():
                found.add(state, action, outcome)
                if len(found.states) > len(waiting):
                    waiting.append(outcome[1])
        if len(waiting) > limit:
            raise InputError(f"the step function reaches over {limit} states, such as "
                             f"{waiting[-1]!r}; bound them, or raise max_states")
    return found
