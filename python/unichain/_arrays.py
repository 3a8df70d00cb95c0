"""Transitions and signals, from the arrays that people hold."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import InputError
from ._labels import refuse_labels

Array: TypeAlias = NDArray[np.float64]

LAYOUTS = {"sas": "P[state, action, next]", "ass": "P[action, state, next]"}


@dataclass(frozen=True)
class Entries:
    """Rows of state, action, next state and probability."""

    rows: Array
    states: int
    actions: int
    #: The order of the axes, in which a signal by transition is given too. None if either fits.
    layout: str | None = "sas"
    #: It came as the square matrix of a chain.
    is_matrix: bool = False
    #: By state and action, where only some pairs were given a row.
    listed: Any = True
    #: With rates, the signals that are paid at each transition. None in discrete time.
    per_event: tuple[str, ...] | None = None

    def column(self, index: int) -> Any:
        return self.rows[:, index].astype(int)

    def sums(self, values: Any) -> Array:
        """From a value for each row to a state × action table. A generator's diagonal has none."""
        totals, weights = np.zeros((self.states, self.actions)), self.rows[:, 3]
        np.add.at(totals, (self.column(0), self.column(1)),
                  weights * np.where(weights > 0, values, 0))
        return totals

    def means(self, values: Any) -> Array:
        totals, weights = self.sums(values), self.sums(1)
        return np.asarray(np.divide(totals, weights, out=totals, where=weights > 0))

    def by_transition(self, values: Array, name: str) -> Array:
        if self.per_event is None:
            return self.means(values)
        if name not in self.per_event:
            raise InputError(f"{name} is by transition, but with rates a signal is for each unit "
                             f"of time; if it is paid at each transition, give per_event={name!r}")
        return self.sums(values)

    def as_rates(self, per_event: tuple[str, ...]) -> "Entries":
        """A state that has no rate at all is absorbing, whatever the action."""
        is_idle = np.ones((self.states, self.actions), dtype=bool) & self.listed
        is_idle[self.column(0)] = False
        state, action = np.nonzero(is_idle)
        loops = np.column_stack([state, action, state, 0 * state])
        return replace(self, rows=np.vstack([self.rows, loops]), per_event=per_event)


def numbers(values: Any, name: str) -> Array:
    if isinstance(values, np.ndarray) and values.dtype == object:
        values = values.tolist()
    refuse_labels(values, name)
    try:
        if isinstance(values, (list, tuple)) and values and hasattr(values[0], "toarray"):
            values = [numbers(matrix, name) for matrix in values]
        return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is no rectangular array of numbers: {error}") from None


def _sparse_entries(matrix: Any, layout: str = "sas") -> Entries:
    count, states = matrix.shape
    if states == 0 or count % states != 0 or count == 0:
        raise InputError(f"transitions has shape {matrix.shape}, but needs a row for each state "
                         "and action; for a list of pairs, use Model.from_pairs")
    found = matrix.tocoo()
    pairs = (np.divmod(found.row, count // states) if layout == "sas"
             else np.divmod(found.row, states)[::-1])
    rows = np.column_stack([*pairs, found.col, found.data.astype(float)])
    return Entries(rows[found.data != 0], states, count // states, layout)


def _either_layout(array: Array, name: str) -> None:
    if not np.array_equal(array, array.swapaxes(0, 1), equal_nan=True):
        raise InputError(f"with as many actions as states, the layout of {name} is ambiguous; give "
                         + ", or ".join(f'layout="{one}" for {LAYOUTS[one]}' for one in LAYOUTS))


def _layout_of(dense: Array, layout: str | None) -> str | None:
    fitting = [name for name, states in zip(LAYOUTS, dense.shape) if states == dense.shape[2]]
    if not fitting or layout not in (None, *fitting):
        wanted = [LAYOUTS[layout]] if layout else LAYOUTS.values()
        raise InputError(f"transitions has shape {dense.shape}, but must be {' or '.join(wanted)}")
    if layout is None and len(fitting) > 1:
        _either_layout(dense, "transitions")
        return None
    return layout or fitting[0]


def layout_named(layout: str | None) -> str | None:
    if layout is not None:
        layout = "".join(filter(str.isalpha, layout.lower()))
        if layout not in LAYOUTS:
            raise InputError('layout must be "sas" for P[state, action, next], or "ass" for '
                             "P[action, state, next]")
    return layout


def entries_of(transitions: Any, layout: str | None) -> Entries:
    if isinstance(transitions, Entries):
        return transitions
    if hasattr(transitions, "tocoo"):
        return _sparse_entries(transitions, layout or "sas")
    first: Any = next(iter(transitions), None) if np.iterable(transitions) else None
    if hasattr(first, "tocoo"):
        if any(getattr(one, "shape", None) != (first.shape[1],) * 2 for one in transitions):
            raise InputError("transitions must hold square sparse matrices of one size")
        if layout == "sas":
            raise InputError('transitions holds a matrix for each action, so its layout is "ass"')
        parts = [_sparse_entries(matrix).rows + [0, action, 0, 0]
                 for action, matrix in enumerate(transitions)]
        return Entries(np.vstack(parts), first.shape[1], len(parts), "ass")
    dense = numbers(transitions, "transitions")
    if dense.ndim == 2 and dense.shape[0] == dense.shape[1]:
        return replace(entries_of(dense[:, None, :], "sas"), is_matrix=True)
    if dense.ndim != 3 or dense.size == 0:
        raise InputError(f"transitions has shape {dense.shape}, but must be a square matrix, or "
                         "have the axes state, action and next state")
    layout = _layout_of(dense, layout)
    dense = dense if layout == "sas" else dense.swapaxes(0, 1)
    return Entries(np.column_stack([*np.nonzero(dense), dense[dense != 0]]), dense.shape[0],
                   dense.shape[1], layout)


def signal_table(values: Any, entries: Entries, name: str) -> Array:
    """From values by state and action, by state, or by transition."""
    array = numbers(values, name)
    states, actions = entries.states, entries.actions
    if array.shape in ((states, actions), (states,)):
        table = np.broadcast_to(array.reshape(states, -1), (states, actions))
        if name in (entries.per_event or ()):
            return entries.sums(table[entries.column(0), entries.column(1)])
        return table
    if array.shape == (states, states) and entries.is_matrix:
        return entries.by_transition(array[entries.column(0), entries.column(2)], name)
    if array.ndim == 3:
        ordered = array.swapaxes(0, 1) if entries.layout == "ass" else array
        if ordered.shape == (states, actions, states):
            if entries.layout is None:
                _either_layout(array, name)
            return entries.by_transition(ordered[tuple(map(entries.column, range(3)))], name)
    raise InputError(f"{name} has shape {array.shape}, but must be {(states, actions)} by state "
                     f"and action, {(states,)} by state, or by transition as "
                     f"{LAYOUTS[entries.layout or 'sas']}")
