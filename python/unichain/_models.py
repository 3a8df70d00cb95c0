"""Models from arrays, files and built-in names."""

import json
import os
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, entries_of, numbers, pair_entries, signal_table
from ._core import InputError
from ._exploring import Actions, Step, explore
from ._identity import Version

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
               rates: bool = False) -> _core.Options:
    return _core.Options(
        reward, as_list(constraints), minimize, None if initial is None else str(initial),
        normalize, {name: str(value) for name, value in (constants or {}).items()}, per,
        as_list(per_event), None if discount is None else str(discount), rates)


def _signal_tables(given: list[tuple[str, Any]], entries: Any) -> dict[str, Any]:
    tables: dict[str, Any] = {}
    for name, values in given:
        table = signal_table(values, entries, name)
        if not np.array_equal(tables.setdefault(name, table), table, equal_nan=True):
            raise InputError(f"two different signals are called {name!r}")
    return tables


class Model:
    """A constrained MDP, or a chain.

    `transitions` is P[state, action, next], or P[action, state, next] with layout="ass"; a sparse
    matrix with the row state * actions + action; a list of one sparse matrix for each action; or a
    chain's square matrix or data frame. An action whose row is zero is unavailable.

    `reward` and each of the other `signals` is by state and action, by state, or by transition.
    `reward` may also be a name or an expression in `signals`, and a constraint a text such as
    "lost/arrivals<=0.1". `initial` is a state or a distribution, and `states` and `actions` are
    names.
    """

    def __init__(self, transitions: Any, reward: ArrayLike | None = None,
                 constraints: Sequence[Constraint | str] = (), *, initial: Any = 0,
                 minimize: bool = False, normalize: bool = False,
                 coordinates: ArrayLike | None = None, name: str = "model",
                 layout: str | None = None, states: Sequence[Hashable] | None = None,
                 actions: Sequence[Hashable] | None = None,
                 signals: Mapping[str, ArrayLike] | None = None, per: str | None = None,
                 discount: float | str | None = None, rates: bool = False) -> None:
        if hasattr(transitions, "columns"):
            states = list(transitions.index) if states is None else states
            if set(transitions.columns) == set(transitions.index):
                transitions = transitions[list(transitions.index)]
        entries = entries_of(transitions, layout)
        bounded = [one for one in as_list(constraints) if not isinstance(one, str)]
        given = [*([] if reward is None or isinstance(reward, str) else [("reward", reward)]),
                 *(signals or {}).items(),
                 *((one.name, one.values) for one in bounded if one.values is not None)]
        if reward is None:
            given.insert(0, ("reward", dict(given).get("reward", np.zeros(entries.states))))
        tables = _signal_tables(given or [("reward", np.zeros(entries.states))], entries)
        names = [] if states is None else list(states)
        if isinstance(initial, Hashable) and initial in names:
            initial = names.index(initial)
        spread = not isinstance(initial, str) and np.ndim(initial) > 0
        start = numbers(initial, "initial") if spread else np.zeros(0)
        if spread and start.shape != (entries.states,):
            raise InputError(f"initial has shape {start.shape}, but there are {entries.states} "
                             "states")
        if isinstance(initial, (int, np.integer)) and 0 <= initial < len(names):
            initial = names[initial]
        points = np.zeros((0, 0)) if coordinates is None else numbers(coordinates, "coordinates")
        if points.size % entries.states != 0:
            raise InputError(f"coordinates has shape {points.shape}, but needs a row for each "
                             "state")
        problem = _core.Problem(
            name, np.ascontiguousarray(entries.rows),
            [(signal, table.tolist()) for signal, table in tables.items()],
            [(one.name, side, bound) for one in bounded for side, bound in one.bounds()],
            start.tolist(),
            points.reshape(entries.states, -1).tolist() if points.size else [], normalize,
            list(map(str, names)), [] if actions is None else list(map(str, actions)), rates)
        options = options_of(
            reward=reward if isinstance(reward, str) else None, minimize=minimize, per=per,
            constraints=[one for one in as_list(constraints) if isinstance(one, str)],
            initial=None if spread else initial, discount=discount)
        self._problem = _core.ModelRequest("", options, problem, None).open()[0]
        self.name = name

    @classmethod
    def from_step(cls, step: Step, initial: Hashable | Mapping[Any, float], actions: Actions = (0,),
                  reward: str = "reward", constraints: Sequence[Constraint | str] = (), *,
                  max_states: int = 1_000_000, **options: Any) -> "Model":
        """The states that can be reached from `initial`, which may be a dict of chances.

        `step(state, action)` yields (probability, next state, signals), where signals is a reward
        or a dict. A state is any hashable value, such as a tuple. `actions` is a list or a function
        of the state, and an action that yields nothing is unavailable.
        """
        if options.get("rates"):
            raise InputError("from_step takes probabilities; give rates as arrays or in a file")
        if not isinstance(initial, (Mapping, Hashable)):
            raise InputError(f"initial is {initial!r}, but a state must be hashable, as a tuple is")
        starts = initial if isinstance(initial, Mapping) else {initial: 1.0}
        found = explore(step, starts, actions, max_states)
        described: dict[str, Any] = {
            "signals": found.signals(), "states": list(found.states),
            "actions": list(found.actions) or None, "coordinates": found.coordinates(),
            "initial": [starts.get(state, 0) for state in found.states]}
        return cls(found.entries(), reward, constraints, **{**described, **options})

    @classmethod
    def from_pairs(cls, s_indices: ArrayLike, a_indices: ArrayLike, transitions: Any,
                   reward: ArrayLike, constraints: Sequence[Constraint] = (),
                   **options: Any) -> "Model":
        """QuantEcon's form: a row of `transitions`, and a value of each signal, for each pair."""
        entries, places = pair_entries(s_indices, a_indices, transitions)

        def spread(values: Any, name: str) -> Any:
            table, array = np.zeros((entries.states, entries.actions)), numbers(values, name)
            if array.shape != places[0].shape:
                raise InputError(f"{name} has shape {array.shape}, but needs a value for each pair")
            table[places] = array
            return table

        return cls(entries, spread(reward, "reward"),
                   [replace(one, values=spread(one.values, one.name)) for one in constraints],
                   **options)

    @classmethod
    def load(cls, source: Path, *, reward: str | None = None, constraints: Sequence[str] = (),
             minimize: bool = False, initial: int | str | None = None, normalize: bool = False,
             constants: Mapping[str, object] | None = None, per: str | None = None,
             per_event: str | Sequence[str] = (), discount: float | str | None = None,
             rates: bool = False) -> "Model":
        """A file or a built-in name, with the command line's options, such as "power<=0.2"."""
        model = cls.__new__(cls)
        options = options_of(reward=reward, constraints=constraints, minimize=minimize,
                             initial=initial, normalize=normalize, constants=constants, per=per,
                             per_event=per_event, discount=discount, rates=rates)
        model._problem, model.name, messages = _core.ModelRequest(
            os.fspath(source), options, None, None).open()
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

    def __getstate__(self) -> tuple[str, ...]:
        doubles, exact = self._problem.text(False), self._problem.text(True)
        return (self.name, doubles) if exact == doubles else (self.name, doubles, exact)

    def __setstate__(self, state: tuple[str, ...]) -> None:
        self.name, self._problem = state[0], _core.Problem.parse(state[1], state[-1])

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
