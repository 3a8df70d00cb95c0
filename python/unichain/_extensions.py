"""Learners and conjectures written in Python."""

import abc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, numbers
from ._core import InputError
from ._identity import Version, identity, remember_source
from ._models import as_list
from ._subject import Subject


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


class _Running:
    """A learner as the run sees it. What it reports is checked here."""

    def __init__(self, kind: type[Learner], told: dict[str, Any], *fields: Any) -> None:
        if "signals" in told:
            told["signals"] = np.array(told["signals"])
        if encode := told.get("features"):
            told["features"] = lambda state: np.array(encode(state))
        self._context = Context(*fields, **told)
        self._learner = kind(self._context)
        self.act, self.update = self._learner.act, self._learner.update

    def policy(self) -> Any:
        return self._reported("policy", (self._context.states, self._context.actions))

    def multipliers(self) -> Any:
        return self._reported("multipliers", (self._context.constraints,))

    def _reported(self, name: str, shape: tuple[int, ...]) -> Any:
        report = getattr(self._learner, "report_estimates", None)
        values = report().get(name) if report else None
        if values is None:
            return []
        array = np.atleast_1d(numbers(values, name))
        if array.shape != shape or not (np.isfinite(array) & (array >= 0)).all():
            raise InputError(f"the learner's {name} must have shape {shape} and no negative or "
                             f"undefined entry, but it is {array!r}")
        return array.tolist()


@dataclass(frozen=True)
class Bound:
    """Claims lhs ≤ rhs. `error` bounds the error of the sides, beyond 1e-9 of their size."""

    lhs: float
    rhs: float
    where: str = ""
    error: float = 1e-12


@dataclass(frozen=True)
class Hypothesis:
    """One that is not met ends the check, as not applicable."""

    text: str
    met: bool


Conjecture: TypeAlias = Callable[[Subject], Iterable[Bound | Hypothesis]]


def _needs_of(kind: type[Learner]) -> set[str]:
    needs = set(as_list(getattr(kind, "asks_for", ())))
    if unknown := needs - {"slater_margin", "features", "signals"}:
        raise InputError(f"{kind.__name__}.asks_for has {unknown.pop()!r}, but may hold only "
                         "'slater_margin', 'features' and 'signals'")
    return needs


class Extensions:
    """The registries of one call. It gives each extension the name of its class or function."""

    def __init__(self, is_shard: bool = False) -> None:
        self._is_shard = is_shard
        self.registries = _core.Registries()
        self._added: set[type[Learner]] = set()

    def identity(self, subject: str, version: Version, *code: object) -> str:
        found = identity(version, *code)
        if self._is_shard and found != identity(version, *code):
            raise InputError(f"{subject} needs a `version`, and its source in a file. Otherwise "
                             "each shard would set aside the runs of the others")
        return found

    def learner_name(self, learner: str | type[Learner]) -> str:
        if isinstance(learner, str):
            return learner
        kind = learner
        if kind not in self._added:
            self._added.add(kind)
            self.registries.add_learner(
                kind.__name__,
                self.identity(f"the learner {kind.__name__!r}", getattr(kind, "version", None),
                              kind),
                {name: str(default) for name, default in kind.settings.items()},
                _needs_of(kind), lambda *fields: _Running(kind, *fields))
        return kind.__name__

    def check_name(self, check: str | Conjecture) -> str:
        if isinstance(check, str):
            return check
        conjecture = check

        def judge(core: _core.Subject) -> Iterator[Bound | Hypothesis]:
            yield Hypothesis("Assumption 1: one recurrent class", core.recurrent_classes() == 1)
            yield from conjecture(Subject(core))

        self.registries.add_conjecture(conjecture.__name__, judge)
        return conjecture.__name__
