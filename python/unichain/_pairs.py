"""QuantEcon's form, with a row for each listed pair of a state and an action."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import Array, Entries, numbers
from ._core import InputError
from ._labels import by_rows, is_pandas, order


class Pairs:
    """A pandas object has the labels of `s_indices`, or an index of states and actions."""

    def __init__(self, s_indices: Any, a_indices: Any, states: Sequence[Any] | None,
                 actions: Sequence[Any] | None) -> None:
        self._states = states
        self.count = int(np.size(s_indices))
        self._labels = list(s_indices.index if is_pandas(s_indices) else range(self.count))
        if np.size(a_indices) != self.count or self.count == 0:
            raise InputError("states, actions and the rows of transitions must be equally many")
        places = np.array([numbers(by_rows(values, self._labels, name, "pair"), name).ravel()
                           for name, values in (("states", s_indices), ("actions", a_indices))])
        if (places != np.abs(np.round(places))).any():
            raise InputError("states and actions must be indices from 0")
        if np.unique(places, axis=1).shape != places.shape:
            raise InputError("a pair of a state and an action is listed twice")
        self._places = places.astype(int)
        self._names = [dict(enumerate(names or ())) for names in (states, actions)]

    def _rows(self, values: Any, name: str) -> Any:
        labels = self._labels
        if is_pandas(values) and values.index.nlevels == 2 and not isinstance(labels[0], tuple):
            labels = [(self._names[0].get(state, state), self._names[1].get(action, action))
                      for state, action in self._places.T.tolist()]
        return by_rows(values, labels, name, "pair")

    def entries(self, transitions: Any) -> Entries:
        matrix = self._rows(transitions, "transitions")
        if is_pandas(transitions) and transitions.ndim == 2:
            matrix = matrix[:, order(transitions.columns, self._states or range(matrix.shape[1]),
                                     "the header of transitions", "state")]
        matrix = matrix if hasattr(matrix, "tocoo") else numbers(matrix, "transitions")
        if matrix.ndim != 2 or matrix.shape[0] != self.count:
            raise InputError("states, actions and the rows of transitions must be equally many")
        if self._places[0].max() >= matrix.shape[1]:
            raise InputError("states and actions must be indices from 0")
        if hasattr(matrix, "tocoo"):
            found = matrix.tocoo()
            pair, successor, chance = found.row, found.col, found.data
        else:
            (pair, successor), chance = np.nonzero(matrix), matrix[matrix != 0]
        listed = np.zeros((matrix.shape[1], self._places[1].max() + 1), dtype=bool)
        listed[tuple(self._places)] = True
        return Entries(np.column_stack([*self._places[:, pair], successor, chance])[chance != 0]
                       .astype(float), listed.shape[0], listed.shape[1], listed=listed)

    def table(self, values: Any, entries: Entries, name: str) -> Array:
        array = numbers(self._rows(values, name), name)
        if array.shape != (self.count,):
            raise InputError(f"{name} has shape {array.shape}, but needs a value for each pair")
        table = np.zeros((entries.states, entries.actions))
        table[tuple(self._places)] = array
        return table
