"""Learners and conjectures written in Python."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _core
from ._core import InputError
from ._driving import Driver
from ._identity import Version, identity
from ._learner import Learner, run_learner
from ._loop import Loop
from ._models import Path, as_list
from ._subject import Subject

#: A name, a plug-in's file that ends in ".so", a loop or a class.
LearnerLike: TypeAlias = Path | Loop | type[Learner]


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


class Extensions:
    """The registries of one call. It gives each extension the name of its class or function."""

    def __init__(self, is_shard: bool = False) -> None:
        self._is_shard = is_shard
        self.registries = _core.Registries()
        self._names: dict[LearnerLike, str] = {}
        self._drivers: list[Driver] = []

    def identity(self, subject: str, version: Version, *code: object) -> str:
        found = identity(version, *code)
        if self._is_shard and found != identity(version, *code):
            raise InputError(f"{subject} needs a `version`, and its source in a file. Otherwise "
                             "each shard would set aside the runs of the others")
        return found

    def learner_name(self, learner: LearnerLike) -> str:
        if learner not in self._names:
            self._names[learner] = self._add(learner)
        return self._names[learner]

    def first_error(self) -> Exception | None:
        """That which a learner raised."""
        return next(filter(None, (driver.first_error for driver in self._drivers)), None)

    def _add(self, learner: LearnerLike) -> str:
        if isinstance(learner, (str, os.PathLike)):
            text = os.fspath(learner)
            return self.registries.add_plugin(text) if text.endswith(".so") else text
        if not isinstance(learner, (Loop, type)):
            raise InputError(f"{learner!r} is no learner; a function needs @unichain.loop")
        code: Any = learner.function if isinstance(learner, Loop) else learner
        asks_for = as_list(getattr(learner, "asks_for", ()))
        version = getattr(learner, "version", None)
        revision = self.identity(f"the learner {code.__name__!r}", version, code)
        self._drivers.append(
            Driver.of_loop(learner, sorted({"slater_margin", *learner.settings}))
            if isinstance(learner, Loop) else Driver(functools.partial(run_learner, learner)))
        self.registries.add_loop(
            code.__name__, revision, [(name, str(one)) for name, one in learner.settings.items()],
            asks_for, self._drivers[-1])
        return str(code.__name__)

    def check_name(self, check: str | Conjecture) -> str:
        if isinstance(check, str):
            return check
        conjecture = check

        def judge(core: _core.Subject) -> Iterator[Bound | Hypothesis]:
            yield Hypothesis("Assumption 1: one recurrent class", core.recurrent_classes() == 1)
            yield from conjecture(Subject(core))

        self.registries.add_conjecture(conjecture.__name__, judge)
        return conjecture.__name__
