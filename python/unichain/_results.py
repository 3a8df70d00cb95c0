"""The commands' JSON, as named results that hold arrays."""

import json
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from ._arrays import Array
from ._core import in_python_terms
from ._learned import LearnedPolicy
from ._models import Model


class Result(Mapping[str, Any]):
    """The keys of `--json`, also as attributes. Lists of numbers are arrays."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.__dict__.update({key: _converted(value) for key, value in fields.items()})

    def __getitem__(self, key: str) -> Any:
        return self.__dict__[key]

    def __getattr__(self, key: str) -> Any:
        raise AttributeError(f"no {key!r} here; there are {', '.join(self.__dict__)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __len__(self) -> int:
        return len(self.__dict__)

    def __repr__(self) -> str:
        shown = (f"{key}=..." if isinstance(value, (list, np.ndarray, Result))
                 else f"{key}={value!r}" for key, value in self.__dict__.items())
        return f"{type(self).__name__}({', '.join(shown)})"


def _converted(value: Any) -> Any:
    if isinstance(value, dict):
        return Result(value)
    if not isinstance(value, list) or not value:
        return value
    first = value[0][0] if isinstance(value[0], list) and value[0] else value[0]
    return np.array(value) if isinstance(first, (int, float)) else list(map(_converted, value))


class SolveResult(Result):
    optimal_reward: float
    optimal_reward_exact: str | None
    optimum_interval: Array
    policy: Array | None
    attained: bool
    stationary_optimum: str
    near_optimum: Result | None
    constraints: list[Result]
    slater_margin: float | None
    duality_gap: float
    varied: list[Result] | None


class VerifyResult(Result):
    valid: bool
    statement: str
    optimum_interval: Array | None

    def __bool__(self) -> bool:
        return self.valid


class AnalyzeResult(Result):
    average_reward: float
    constraints: list[Result]
    recurrent_classes: int
    stationary: Array | None
    period: int | None
    c_hit: float | None
    c_tar: float | None
    quantities: Result
    rule: Result | None


class LearnResult(Result):
    optimal_reward: float | None
    steps: int
    settings: Result
    summary: Result
    runs: list[Result]
    advice: list[str]

    def policy(self, run: int = 0) -> LearnedPolicy:
        """The last policy of one run, as a function of the state."""
        return LearnedPolicy({**self.runs[run], "policy": self.runs[run].last_policy,
                              "states": self.get("states"), "actions": self.get("actions")})

    @property
    def regret(self) -> Array | None:
        """One for each seed; None without a model."""
        return None if self.optimal_reward is None else np.array([run.regret for run in self.runs])

    @property
    def violation(self) -> Array:
        """Seeds × constraints."""
        return np.array([run.violation for run in self.runs])

    @property
    def pseudo_regret(self) -> Array | None:
        """One for each seed; None unless every run has one."""
        return self._of_every_run("pseudo_regret")

    @property
    def pseudo_violation(self) -> Array | None:
        """Seeds × constraints; None unless every run has them."""
        return self._of_every_run("pseudo_violation")

    @property
    def peak(self) -> Array | None:
        """One for each seed, in scaled units; None unless every run has one."""
        return self._of_every_run("peak")

    def _of_every_run(self, name: str) -> Array | None:
        values = [getattr(run, name) for run in self.runs]
        return None if any(value is None for value in values) else np.array(values)


class CheckResult(Result):
    checks: list[Result]
    failures: list[str]


class SweepResult(Result):
    runs: list[Result]
    summaries: list[Result]
    failures: list[Result]
    computed: int


class TuneResult(SweepResult):
    learners: list[Result]
    tuning_seeds: Array
    test_seeds: Array
    methods: str


class ProbeResult(SweepResult):
    model: Model
    file: str | None
    gap: Result
    confirmed: bool

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        self.model, text = Model.__new__(Model), json.dumps(fields["model"])
        self.model.__setstate__(({"name": "probe"}, text))


class PlotResult(Result):
    page: str
    figures: list[str]
    tables: list[str]


AnyResult = TypeVar("AnyResult", bound=Result)


def read_result(kind: type[AnyResult], text: str) -> AnyResult:
    fields = json.loads(text)
    for message in fields.get("warnings", []):
        warnings.warn(in_python_terms(message), stacklevel=3)
    return kind(fields)
