"""A task whose episodes end, as a model for each criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._arrays import Array, Entries
from ._core import InputError
from ._frames import Names
from ._models import Constraint, Model

_MOST_STATES = 1_000_000


@dataclass(frozen=True)
class Task:
    """It holds only data, so that its models can be pickled."""

    name: str
    #: The next states are those before any restart.
    entries: Entries
    #: For each row, whether the episode ends there.
    ends: Any
    initial: Array
    signals: dict[str, Array]
    constraints: Sequence[Constraint | str]
    names: Names
    limit: int | None
    per: str | None = None
    discount: float | str | None = None
    states: Sequence[Any] | None = None
    coordinates: Array | None = None

    def model(self, per: str | None = None, discount: float | str | None = None) -> Model:
        """The arguments take the place of the task's own."""
        task = replace(self, per=per or self.per,
                       discount=self.discount if discount is None else discount)
        made = (task if task.limit is None else task._with_clock(task.limit))._closed()
        made._remake = task.model
        return made

    def _with_clock(self, limit: int) -> "Task":
        """The same task on the states (s, t) that can be reached, where t counts the steps."""
        source, target = self.entries.column(0), self.entries.column(2)
        now = np.flatnonzero(self.initial)
        points, rows, ends, count = [], [], [], 0
        for time in range(limit):
            taken = np.flatnonzero(np.isin(source, now))
            ends.append(self.ends[taken] | (time == limit - 1))
            following = np.unique(target[taken][~ends[-1]])
            points.append(np.column_stack([now, np.full(len(now), time)]))
            rows.append(self.entries.rows[taken])
            rows[-1][:, 0] = count + np.searchsorted(now, source[taken])
            count += len(now)
            rows[-1][:, 2] = count + np.searchsorted(following, target[taken])
            if count > _MOST_STATES:
                raise InputError(f"with its time limit of {limit} steps, {self.name} has over "
                                 f"{_MOST_STATES} states; env.unwrapped is the task without it")
            now = following
            if len(now) == 0:
                break
        own, times = np.vstack(points).T
        labelled = np.column_stack([own + self.names.states[0], times])
        return replace(
            self, entries=Entries(np.vstack(rows), count, self.entries.actions),
            ends=np.concatenate(ends), initial=np.where(times == 0, self.initial[own], 0),
            signals={name: table[own] for name, table in self.signals.items()},
            states=list(map(tuple, labelled.tolist())), coordinates=labelled.astype(float))

    def _with_end(self) -> "Task":
        """An episode's end leads to a further state, which is never left and pays nothing."""
        end, actions = self.entries.states, self.entries.actions
        rows = np.vstack([self.entries.rows, [(end, action, end, 1) for action in range(actions)]])
        rows[np.flatnonzero(self.ends), 2] = end
        points = self.coordinates
        return replace(
            self, entries=Entries(rows, end + 1, actions), ends=np.zeros(len(rows), dtype=bool),
            initial=np.append(self.initial, 0), states=[*(self.states or self.names.states), "end"],
            signals={name: np.vstack([table, np.zeros(actions)])
                     for name, table in self.signals.items()},
            coordinates=None if points is None else np.vstack([points, points[-1] + (0, 1)]))

    def _restarting_rows(self) -> Array:
        entries, starts = self.entries, np.flatnonzero(self.initial)
        restarts = np.repeat(entries.rows[self.ends], len(starts), axis=0)
        restarts[:, 2] = np.resize(starts, len(restarts))
        restarts[:, 3] *= np.resize(self.initial[starts], len(restarts))
        return np.vstack([entries.rows[~self.ends], restarts])

    def _closed(self) -> Model:
        """A trajectory never ends, so an end becomes a restart, or with a discount a last state."""
        task = replace(self, signals=self.signals | {"episodes": self.entries.means(self.ends)})
        per = self.per
        if self.ends.any() and self.discount is not None:
            if per == "steps":
                raise InputError('a discount is that of one episode, and per="steps" the average '
                                 "over all of them; give one of the two")
            task, per = task._with_end(), None if per == "episodes" else per
        elif self.ends.any():
            per = per or "episodes"
        states, actions = self.names
        return Model(replace(task.entries, rows=task._restarting_rows()), None, self.constraints,
                     signals=task.signals, initial=task.initial, name=self.name,
                     per=None if per == "steps" else per, discount=self.discount,
                     states=task.states or (states if states[0] else None),
                     actions=actions if actions[0] else None, coordinates=task.coordinates)
