"""A learner as a class with `act` and `update`, which runs as a loop."""

import abc
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, numbers
from ._core import InputError
from ._identity import Version, remember_source
from ._loop import Run, features, features_at, step


@dataclass(frozen=True)
class Context:
    """What a learner knows before its first step. `states` is 0 where they cannot be listed."""

    states: int
    actions: int
    constraints: int
    steps: int
    seed: int
    settings: Mapping[str, Any]
    #: The rest is None unless the learner's `asks_for` names it. δ is in scaled units.
    slater_margin: float | None = None
    #: The features that the setting `critic` picks, as a function of the state.
    features: Callable[[Any], Array] | None = None
    feature_count: int | None = None
    #: The scaled reward and then each margin, by state and action; NaN where it is unavailable.
    signals: Array | None = None


class Learner(abc.ABC):
    """One object serves one run. A state is its index, or else its coordinates."""

    #: Each setting's default: a number, or a formula in T such as "1/sqrt(T)".
    settings: ClassVar[Mapping[str, float | str]] = {}
    #: Any of "slater_margin", "features" and "signals", which the context then holds.
    asks_for: ClassVar[Collection[str]] = ()
    #: Stored runs are reused only under a version. Change it with anything that the class uses.
    version: ClassVar[Version] = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        remember_source(cls)

    def __init__(self, context: Context) -> None:
        self.context = context

    @abc.abstractmethod
    def act(self, state: Any, actions: Sequence[int]) -> int:
        """Picks one of the available actions."""

    def update(self, state: Any, action: int, reward: float, margins: Sequence[float],
               next_state: Any) -> None:
        """The reward is scaled to [0, 1], and each margin to [-1, 1] with 0 at the bound."""

    def report_estimates(self) -> Mapping[str, ArrayLike]:
        """For the figures: "policy", a state × action table, and "multipliers", in scaled units."""
        return {}


def _context_of(run: Run) -> Context:
    def encode(state: Any) -> Array:
        if run.states:
            return features(run, state)
        point = np.array(state, dtype=float)
        if point.shape != run.coordinates.shape:
            raise InputError("features() needs a state's coordinates")
        return features_at(run, 0, point)

    return Context(run.states, run.actions, run.constraints, run.steps, run.seed, run.settings,
                   run.settings.get("slater_margin"), encode if run.feature_count else None,
                   run.feature_count or None,
                   run.known_signals if len(run.known_signals) else None)


def _report(learner: Learner, run: Run) -> None:
    estimates = learner.report_estimates() if hasattr(learner, "report_estimates") else {}
    for name, kept in (("policy", run.policy), ("multipliers", run.multipliers)):
        if (values := estimates.get(name)) is None or (name == "policy" and not run.states):
            continue
        array = np.atleast_1d(numbers(values, name))
        if array.shape != kept.shape or not (np.isfinite(array) & (array >= 0)).all():
            raise InputError(f"the learner's {name} must have shape {kept.shape} and no negative "
                             f"or undefined entry, but it is {array!r}")
        kept[...] = array
        for state, total in enumerate((array * run.available).sum(1) if name == "policy" else ()):
            if not abs(total - 1) < 1e-6:
                raise InputError(f"the learner's policy sums to {total} over the available actions "
                                 f"of state {state}")


def run_learner(kind: type[Learner], run: Run) -> None:
    learner = kind(_context_of(run))
    act, update, signals, due = learner.act, learner.update, run.signals, run.due.data
    choices = [np.flatnonzero(row).tolist() for row in run.available]
    state: Any = run.start if run.states else run.coordinates.tolist()
    for _ in range(run.steps):
        if due[0]:
            _report(learner, run)
        available = choices[state][:] if run.states else np.flatnonzero(run.available).tolist()
        action = act(state, available)
        index = step(run, action)
        following = index if run.states else run.coordinates.tolist()
        reward, *margins = signals.tolist()
        update(state, action, reward, margins, following)
        state = following
    _report(learner, run)
