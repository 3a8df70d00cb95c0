"""Transitions, signals and policies from pandas objects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, Entries, entries_of, numbers, signal_table
from ._core import InputError
from ._labels import by_rows, distinct, is_pandas, key, order, places


class Names(NamedTuple):
    """A model without names has the labels 0, 1, ..."""

    states: Sequence[Any]
    actions: Sequence[Any]


def _grid(frame: Any, rows: Sequence[Any], columns: Sequence[Any], name: str,
          kind: str = "state") -> Array:
    if is_pandas(frame):
        if frame.ndim != 2:
            raise InputError(f"{name} holds a Series where a data frame is needed")
        frame = by_rows(frame, rows, name)[:, order(frame.columns, columns, name, kind)]
    return numbers(frame, name)


def _is_by_action(values: Any) -> bool:
    return isinstance(values, Mapping) or (
        isinstance(values, (list, tuple))
        and any(is_pandas(one) and one.ndim == 2 for one in values))


def _by_action(values: Any, states: Sequence[Any] | None, actions: Sequence[Any] | None,
               name: str) -> Array:
    """From one matrix for each action, with the axes action, state and next state."""
    parts = list(values.values() if isinstance(values, Mapping) else values)
    if isinstance(values, Mapping) and actions is not None:
        parts = [parts[place] for place in order(values, actions, name, "action")]
    stack = numbers([_grid(part, states or (), states or (), name) for part in parts], name)
    if stack.ndim != 3:
        raise InputError(f"{name} must hold a square matrix for each action")
    return stack


def _levels(index: Any, states: Sequence[Any], name: str, layout: str | None = None) -> Any:
    """The states and the actions of an index of pairs, whose levels may come in either order."""
    if index.nlevels != 2:
        raise InputError(f"{name} has {index.nlevels} levels of labels, but needs a state and an "
                         "action")
    levels = [list(index.get_level_values(level)) for level in (0, 1)]
    titles = [str(title).lower() for title in index.names]
    fits = [set(map(key, level)) == set(map(key, states)) for level in levels]
    if "state" in titles or "action" in titles:
        is_swapped = titles[0] == "action" or titles[1] == "state"
    elif all(fits) and layout is None and len(states) > 1:
        raise InputError(f"both levels of the index of {name} could be the states; name them, as "
                         'with rename_axis(["state", "action"])')
    else:
        is_swapped = layout == "ass" if layout else fits == [False, True]
    return levels[::-1] if is_swapped else levels


def _pair_rows(levels: Any, names: Names, name: str, kind: str = "action") -> Any:
    """The row of each state and action, or -1."""
    rows = np.full((len(names.states), len(names.actions)), -1)
    pairs = zip(places(levels[0], names.states, name, "state"),
                places(levels[1], names.actions, name, kind))
    for row, pair in enumerate(pairs):
        if rows[pair] >= 0:
            raise InputError(f"{name} has the label {(levels[0][row], levels[1][row])!r} twice")
        rows[pair] = row
    return rows


def _pair_transitions(frame: Any, states: Any, actions: Any,
                      layout: str | None) -> tuple[Entries, Any, Any]:
    levels = _levels(frame.index, list(frame.columns), "transitions", layout)
    names = Names(states or distinct(levels[0]), actions or distinct(levels[1]))
    matrix = numbers(frame.to_numpy(), "transitions")[
        :, order(frame.columns, names.states, "the header of transitions", "state")]
    listed = (rows := _pair_rows(levels, names, "transitions")) >= 0
    pair, successor = np.nonzero(matrix := matrix[rows[listed]])
    return Entries(np.column_stack([np.argwhere(listed)[pair], successor, matrix[pair, successor]]),
                   len(names.states), len(names.actions), listed=listed), *names


def read_transitions(values: Any, states: Any, actions: Any,
                     layout: str | None) -> tuple[Entries, Any, Any]:
    """Also the names of the states and of the actions: those given, or the labels, or None."""
    if _is_by_action(values):
        if layout == "sas":
            raise InputError('transitions holds a matrix for each action, so its layout is "ass"')
        parts = values.values() if isinstance(values, Mapping) else values
        states = states or next((list(part.index) for part in parts if is_pandas(part)), None)
        actions = actions or (list(values) if isinstance(values, Mapping) else None)
        values, layout = _by_action(values, states, actions, "transitions"), "ass"
    elif is_pandas(values):
        if values.ndim == 2 and values.index.nlevels > values.columns.nlevels:
            return _pair_transitions(values, states, actions, layout)
        states = states or list(values.index)
        values = _grid(values, states, states, "transitions")
    return entries_of(values, layout), states, actions


def _pair_signal(values: Any, entries: Entries, names: Names, name: str) -> Array:
    """A chain has no actions, so its pairs are of a state and the next."""
    is_step = entries.is_matrix and values.ndim == 1
    names = Names(names.states, names.states) if is_step else names
    rows = _pair_rows(_levels(values.index, names.states, name, "sas" if is_step else None), names,
                      name, "state" if is_step else "action")
    first, second = entries.column(0), entries.column(2 if is_step else 1)
    needed = rows[first, second]
    for at in np.flatnonzero(needed < 0)[:1]:
        raise InputError(f"{name} has no label for the pair "
                         f"{(names.states[first[at]], names.actions[second[at]])!r}")
    array = numbers(values.to_numpy(), name)
    if values.ndim == 2:
        columns = np.array(order(values.columns, names.states, name, "state"))
        return entries.by_transition(array[needed, columns[entries.column(2)]], name)
    if is_step:
        return entries.by_transition(array[needed], name)
    return signal_table(np.where(rows >= 0, array[rows], 0), entries, name)


def read_signal(values: Any, entries: Entries, names: Names, name: str) -> Array:
    """A state × action table, from an array or a pandas object."""
    if _is_by_action(values):
        return signal_table(_by_action(values, *names, name), replace(entries, layout="ass"), name)
    if not is_pandas(values):
        return signal_table(values, entries, name)
    if values.ndim == 2 and values.shape[1] == 1 and (
            key(values.columns[0]) not in map(key, names.actions)):
        values = values.iloc[:, 0]
    if values.index.nlevels > 1 and not set(map(key, values.index)) & set(map(key, names.states)):
        return _pair_signal(values, entries, names, name)
    if values.ndim == 1:
        values = by_rows(values, names.states, name)
    elif entries.is_matrix and values.shape[1] > 1:
        values = _grid(values, names.states, names.states, name)
    else:
        values = _grid(values, *names, name, "action")
    return signal_table(values, entries, name)


def read_initial(values: Any, states: Sequence[Any]) -> Array:
    """A Series may leave out states that have no chance, as value_counts does."""
    if not is_pandas(values) or values.ndim != 1:
        return numbers(values, "initial")
    labels, start = distinct(values.index), np.zeros(len(states))
    start[places(labels, states, "initial", "state")] = numbers(
        by_rows(values, labels, "initial"), "initial")
    return start


def read_policy(values: Any, names: Names) -> Array:
    """From a frame of states and actions, or a Series of the pairs that have a chance."""
    if values.ndim == 2 or values.index.nlevels == 1:
        return _grid(values, *names, "policy", "action")
    rows = _pair_rows(_levels(values.index, names.states, "policy"), names, "policy")
    return np.where(rows >= 0, numbers(values.to_numpy(), "policy")[rows], 0)
