"""Models from arrays, files and built-in names."""

import json
import os
import re
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, layout_named, numbers
from ._core import InputError
from ._exploring import Actions, Step, explore
from ._frames import Names, read_initial, read_signal, read_transitions
from ._identity import Version
from ._labels import by_rows, is_pandas, key
from ._pairs import Pairs

Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Constraint:
    """Bounds the long-run average of `values`, which may take any shape that a reward may.

    With no values it names one of the model's signals. For a simulator, `values` is the least and
    the largest value of one step. In `unichain.gym`, `cost(state, action, next_state)` may give the
    value of each transition.
    """

    name: str
    values: ArrayLike | None = None
    at_most: float | None = None
    at_least: float | None = None
    cost: Callable[[Any, Any, Any], float] | None = None

    def bounds(self) -> list[tuple[bool, float]]:
        """Each bound, after whether it is an upper one."""
        given = [(upper, float(bound)) for upper, bound in
                 ((False, self.at_least), (True, self.at_most)) if bound is not None]
        if not given:
            raise InputError(f"constraint {self.name!r} needs at_most or at_least")
        return given


def options_of(*, reward: str | None = None, constraints: Sequence[str] = (),
               minimize: bool = False, initial: object = None, normalize: bool = False,
               constants: Mapping[str, object] | None = None, per: str | None = None,
               per_event: str | Sequence[str] = (), discount: float | str | None = None,
               rates: bool = False, per_time: str | Sequence[str] = ()) -> _core.Options:
    return _core.Options(
        reward, as_list(constraints), minimize, None if initial is None else str(initial),
        normalize, {name: str(value) for name, value in (constants or {}).items()}, per,
        as_list(per_event), None if discount is None else str(discount), rates, as_list(per_time))


def _names(given: Any, name: str) -> list[Any] | None:
    if is_pandas(given):
        given = by_rows(given, range(len(given)), name, "number")
    return None if given is None else list(given)


def _start(initial: Any, states: Sequence[Any]) -> tuple[Any, list[float]]:
    """The name of a state, or else a distribution."""
    if not is_pandas(initial) and isinstance(initial, Hashable):
        for state in states:
            if key(state) == key(initial):
                return state, []
    if isinstance(initial, str) or np.ndim(initial) == 0:
        is_place = isinstance(initial, (int, np.integer)) and 0 <= initial < len(states)
        return states[initial] if is_place else initial, []
    start = read_initial(initial, states)
    if start.shape != (len(states),):
        raise InputError(f"initial has shape {start.shape}, but there are {len(states)} states")
    return None, start.tolist()


def _points(coordinates: Any, states: Sequence[Any]) -> list[list[float]]:
    if coordinates is None:
        return []
    points = numbers(by_rows(coordinates, states, "coordinates"), "coordinates")
    if points.size % len(states) != 0 or (points.ndim > 1 and len(points) != len(states)):
        raise InputError(f"coordinates has shape {points.shape}, but needs a row for each state")
    return list(points.reshape(len(states), -1).tolist()) if points.size else []


def distinct_signals(given: list[tuple[str, Array]]) -> dict[str, Array]:
    tables: dict[str, Array] = {}
    for name, table in given:
        if not np.array_equal(tables.setdefault(name, table), table, equal_nan=True):
            raise InputError(f"two different signals are called {name!r}")
    return tables


def source_request(source: str, options: dict[str, Any]) -> _core.ModelRequest:
    return _core.ModelRequest(source, options_of(**options), None, None)


class Model:
    """A constrained MDP, or a chain.

    `transitions` is P[state, action, next], or P[action, state, next] with layout="ass"; a sparse
    matrix with the row state * actions + action; a list or a dict of one matrix for each action; a
    data frame with a row for each state and action; or a chain's square matrix. An action whose row
    is zero is unavailable. A pandas object goes by its labels.

    `reward` and each of the other `signals` is by state and action, by state, or by transition.
    `reward` may also be a name or an expression in `signals`, and a constraint a text such as
    "lost/arrivals<=0.1". `initial` is a state or a distribution, and `states` and `actions` are
    names. With `rates`, a signal is for each unit of time, unless `per_event` names it.
    """

    _has_objective = True
    #: Makes the model again for another `per` and `discount`, where those change its states.
    _remake: "Callable[[str | None, float | str | None], Model] | None" = None
    #: What `load` was given, for `vary` to load it with other constants. A pickle leaves it out.
    _source: tuple[str, dict[str, Any]] | None = None

    def __init__(self, transitions: Any, reward: ArrayLike | None = None,
                 constraints: Sequence[Constraint | str] = (), *, initial: Any = 0,
                 minimize: bool = False, normalize: bool = False,
                 coordinates: ArrayLike | None = None, name: str = "model",
                 layout: str | None = None, states: Sequence[Hashable] | None = None,
                 actions: Sequence[Hashable] | None = None,
                 signals: Mapping[str, ArrayLike] | None = None, per: str | None = None,
                 discount: float | str | None = None, rates: bool = False,
                 per_event: str | Sequence[str] = ()) -> None:
        entries, states, actions = read_transitions(
            transitions, _names(states, "states"), _names(actions, "actions"), layout_named(layout))
        names = Names(states or range(entries.states), actions or range(entries.actions))
        for kind, listed, count in zip(names._fields, names, (entries.states, entries.actions)):
            if len(listed) != count:
                raise InputError(f"there are {len(listed)} names for {count} {kind}")
        if rates:
            entries = entries.as_rates(tuple(as_list(per_event)))
        bounded = [one for one in as_list(constraints) if not isinstance(one, str)]
        others = [] if signals is None else [(str(one), values) for one, values in signals.items()]
        given = [*([] if reward is None or isinstance(reward, str) else [("reward", reward)]),
                 *others, *((one.name, one.values) for one in bounded if one.values is not None)]
        tables = distinct_signals([(signal, read_signal(values, entries, names, signal))
                                   for signal, values in given])
        for signal in as_list(per_event):
            if not rates or signal not in tables:
                raise InputError(f"per_event names {signal!r}, but needs rates=True and a signal")
        if reward is None and others and "reward" not in tables:
            raise InputError("the model has signals but no objective; name one, as with "
                             f"reward={others[0][0]!r}")
        if not isinstance(reward, str) or re.search(r"\breward\b", reward) or not tables:
            self._has_objective = "reward" in tables
            tables = {"reward": np.zeros((entries.states, entries.actions))} | tables
        first, start = _start(initial, names.states)
        problem = _core.Problem(
            name, np.ascontiguousarray(entries.rows, dtype=float),
            [(signal, table.tolist()) for signal, table in tables.items()],
            [(one.name, side, bound) for one in bounded for side, bound in one.bounds()],
            start, _points(coordinates, names.states), normalize,
            list(map(str, states or ())), list(map(str, actions or ())), rates)
        options = options_of(
            reward=reward if isinstance(reward, str) else None, minimize=minimize, per=per,
            constraints=[one for one in as_list(constraints) if isinstance(one, str)],
            initial=first, discount=discount)
        self._problem = _core.ModelRequest("", options, problem, None).open()[0]
        self.name = name

    @classmethod
    def from_step(cls, step: Step, initial: Hashable | Mapping[Any, float], actions: Actions = (0,),
                  reward: str = "reward", constraints: Sequence[Constraint | str] = (), *,
                  max_states: int = 1_000_000, **options: Any) -> "Model":
        """The states that can be reached from `initial`, which may be a dict of chances.

        `step(state, action)` yields (probability, next state, signals), where signals is a reward
        or a dict. A state is any hashable value, such as a tuple. `actions` is a list or a function
        of the state, and an action that yields nothing is unavailable. With rates=True it yields
        rates, and a signal is for each unit of time, unless `per_event` names it.
        """
        if not isinstance(initial, (Mapping, Hashable)):
            raise InputError(f"initial is {initial!r}, but a state must be hashable, as a tuple is")
        starts = initial if isinstance(initial, Mapping) else {initial: 1.0}
        found = explore(step, starts, actions, max_states, bool(options.get("rates")))
        signals = found.signals(as_list(options.get("per_event", ())))
        signals.update(options.pop("signals", {}).items())
        described: dict[str, Any] = {
            "signals": signals, "states": list(found.states),
            "actions": list(found.actions) or None, "coordinates": found.coordinates(),
            "initial": [starts.get(state, 0) for state in found.states]}
        return cls(found.entries(), reward, constraints, **{**described, **options})

    @classmethod
    def from_pairs(cls, s_indices: ArrayLike, a_indices: ArrayLike, transitions: Any,
                   reward: ArrayLike, constraints: Sequence[Constraint | str] = (),
                   **options: Any) -> "Model":
        """QuantEcon's form: a row of `transitions`, and a value of each signal, for each pair."""
        pairs = Pairs(s_indices, a_indices, _names(options.get("states"), "states"),
                      _names(options.get("actions"), "actions"))
        entries = pairs.entries(transitions)
        signals = {name: pairs.table(values, entries, name)
                   if np.shape(values) == (pairs.count,) else values
                   for name, values in options.pop("signals", {}).items()}
        return cls(entries,
                   reward if isinstance(reward, str) else pairs.table(reward, entries, "reward"),
                   [one if isinstance(one, str) or one.values is None
                    else replace(one, values=pairs.table(one.values, entries, one.name))
                    for one in as_list(constraints)], signals=signals, **options)

    @classmethod
    def load(cls, source: Path, *, reward: str | None = None, constraints: Sequence[str] = (),
             minimize: bool = False, initial: int | str | None = None, normalize: bool = False,
             constants: Mapping[str, object] | None = None, per: str | None = None,
             per_event: str | Sequence[str] = (), discount: float | str | None = None,
             rates: bool = False, per_time: str | Sequence[str] = ()) -> "Model":
        """A file or a built-in name, with the command line's options, such as "power<=0.2"."""
        model = cls.__new__(cls)
        model._source = os.fspath(source), dict(
            reward=reward, constraints=constraints, minimize=minimize, initial=initial,
            normalize=normalize, constants=constants, per=per, per_event=per_event,
            discount=discount, rates=rates, per_time=per_time)
        model._problem, model.name, messages = source_request(*model._source).open()
        for message in messages:
            warnings.warn(_core.in_python_terms(message), stacklevel=2)
        return model

    @property
    def states(self) -> Sequence[str | int]:
        """Their names, or else their numbers."""
        return self._problem.labels()[0] or range(self.shape[0])

    @property
    def actions(self) -> Sequence[str | int]:
        return self._problem.labels()[1] or range(self.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of states and of actions."""
        return self._problem.shape()

    def to_dict(self) -> dict[str, Any]:
        """The cmdp/1 document."""
        return dict(json.loads(self._problem.text(False)))

    def __getstate__(self) -> tuple[Any, ...]:
        doubles, exact = self._problem.text(False), self._problem.text(True)
        rest = {name: value for name, value in vars(self).items()
                if name not in ("_problem", "_source")}
        return (rest, doubles) if exact == doubles else (rest, doubles, exact)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        # Earlier versions kept only the name.
        vars(self).update({"name": state[0]} if isinstance(state[0], str) else state[0])
        self._problem = _core.Problem.parse(state[1], state[-1])

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self.shape[0]} states, {self.shape[1]} actions>"


@dataclass(frozen=True)
class Simulator:
    """Dynamics without a model. unichain.gym.simulator() makes one."""

    _environment: _core.Environment
    _version: Version
    #: The functions, classes and values that its stored runs are known by.
    _code: Callable[[], list[object]]


#: An array is the matrix of a chain.
ModelLike: TypeAlias = Model | Simulator | Path | Array


def as_list(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or not np.iterable(items) else list(items)
