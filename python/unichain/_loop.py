"""A learner that is one loop, and the calls that it makes. unichain/loop.h has the other side."""

import ctypes
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

import numpy as np

from ._arrays import Array
from ._identity import Version, remember_source

STOPPED = -2

_ADDRESS, _WHOLE = ctypes.c_void_p, ctypes.c_int64
_SIZES = ("states", "actions", "constraints", "steps", "start", "coordinate_count", "feature_count")


class Host(ctypes.Structure):
    """struct unichain_run. Its functions keep the GIL, since they are too short to hand it over."""

    _fields_ = [
        ("step", ctypes.PYFUNCTYPE(_WHOLE, _ADDRESS, _WHOLE)),
        ("uniform", ctypes.PYFUNCTYPE(ctypes.c_double, _ADDRESS)),
        ("features", ctypes.PYFUNCTYPE(_WHOLE, _ADDRESS, _WHOLE, _ADDRESS, _ADDRESS)),
        *((name, _WHOLE) for name in _SIZES), ("seed", ctypes.c_uint64),
        *((name, _ADDRESS) for name in ("settings", "signals", "available", "coordinates",
                                        "known_signals", "policy", "multipliers")),
        ("report_due", _WHOLE), ("error", ctypes.c_char_p)]


class Run(NamedTuple):
    """What a loop is given. Tables are by state and action, and all values are scaled.

    Where the states cannot be listed, `states` is 0 and the present state is always called 0.
    """

    states: int
    actions: int
    constraints: int
    steps: int
    start: int
    feature_count: int
    seed: int
    settings: Mapping[str, Any]
    #: The last step's reward, and then its margins.
    signals: Array
    available: Any
    #: Of the present state, where the states are not listed.
    coordinates: Array
    #: A table for each signal, if the loop asks for "signals".
    known_signals: Array
    #: For the figures, the loop may write a weight for each action, and its multipliers.
    policy: Array
    multipliers: Array
    #: The rest is for the functions below. Compiled code has addresses in place of the calls.
    address: int
    calls: Any
    due: Any


class Stopped(Exception):
    """Ends a loop after an error or Ctrl-C, or when it goes on past the horizon."""


def step(run: Run, action: int) -> int:
    """Takes the action, and gives the next state. After T steps it gives -1."""
    state: int = run.calls[0](run.address, operator.index(action))
    if state == STOPPED:
        raise Stopped
    return state


def uniform(run: Run) -> float:
    """A number in [0, 1), fixed by the seed."""
    value: float = run.calls[1](run.address)
    return value


def features(run: Run, state: int) -> Array:
    """Those that the setting `critic` picks, if the loop asks for "features"."""
    return features_at(run, operator.index(state), run.coordinates)


def features_at(run: Run, state: int, point: Array) -> Array:
    out = np.empty(run.feature_count)
    if run.calls[2](run.address, state, point.ctypes.data, out.ctypes.data) == STOPPED:
        raise Stopped
    return out


def report_due(run: Run) -> bool:
    """Whether the next step reads `run.policy` and `run.multipliers`. The end always does."""
    return bool(run.due[0])


def run_at(address: int, owner: object, settings: Mapping[str, Any]) -> Run:
    """Its arrays are the host's own memory, which lasts as long as the `owner`."""
    host = Host.from_address(address)

    def array(place: int | None, *shape: int, kind: Any = np.float64, own: bool = False) -> Any:
        size = int(np.prod(shape)) * np.dtype(kind).itemsize if place else 0
        memory: Any = (ctypes.c_char * size).from_address(place or address)
        memory.owner = owner
        values = np.frombuffer(memory, kind).reshape(shape if place else (0, *shape[1:]))
        values.flags.writeable = own
        return values

    table, width = (host.states, host.actions), host.constraints + 1
    return Run(host.states, host.actions, host.constraints, host.steps, host.start,
               host.feature_count, host.seed, settings, array(host.signals, width),
               array(host.available, max(host.states, 1), host.actions, kind=np.bool_),
               array(host.coordinates, host.coordinate_count),
               array(host.known_signals, width, *table), array(host.policy, *table, own=True),
               array(host.multipliers, host.constraints, own=True), address,
               (host.step, host.uniform, host.features),
               array(address + Host.report_due.offset, 1, kind=np.int64))


@dataclass(frozen=True, eq=False)
class Loop:
    """What `loop` makes of a function. It goes wherever a learner's name goes."""

    function: Callable[[Run], object]
    settings: Mapping[str, float | str] = field(default_factory=dict)
    asks_for: Collection[str] = ()
    version: Version = None
    compiled: bool = True


@overload
def loop(function: Callable[[Run], object], /, **options: Any) -> Loop: ...


@overload
def loop(**options: Any) -> Callable[[Callable[[Run], object]], Loop]: ...


def loop(function: Callable[[Run], object] | None = None, /, **options: Any) -> Any:
    """Makes a learner of a function that takes a Run, and calls `step` until that gives -1.

    `settings` has each one's default: a number, or a formula such as "1/sqrt(T)". `asks_for` has
    any of "slater_margin", "features" and "signals". Stored runs are reused only under a `version`.
    Numba compiles the function where it is installed, unless `compiled` is false.
    """
    if function is None:
        return lambda given: loop(given, **options)
    remember_source(function)
    return Loop(function, **options)
