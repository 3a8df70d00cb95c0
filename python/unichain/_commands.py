"""One function for each command. Arguments follow the command line's flags."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import numbers
from ._core import InputError, NumericalError
from ._extensions import Conjecture, Extensions, LearnerLike
from ._frames import Names, read_policy
from ._labels import is_pandas
from ._models import Model, ModelLike, Path, Simulator, as_list, source_request
from ._requests import model_request, sweep_request
from ._results import (AnalyzeResult, CheckResult, LearnResult, PlotResult, ProbeResult, Result,
                       SolveResult, SweepResult, TuneResult, VerifyResult, read_result)

Settings: TypeAlias = Mapping[str, object] | None
FigureLike: TypeAlias = Path | Mapping[str, Any]


def _assignments(settings: Settings) -> dict[str, str]:
    return {name: str(value) for name, value in (settings or {}).items()}


def _count(value: float, name: str) -> int:
    if not 0 <= value < 2**53 or value != int(value):
        raise InputError(f"{name} is {value}, but must be a whole number from 0 to 2^53")
    return int(value)


def _theta(theta: ArrayLike | None) -> list[float] | None:
    return None if theta is None else list(numbers(theta, "theta").ravel())


def solve(model: ModelLike, *, method: str = "auto", frontier: str | None = None,
          force: bool = False, out: Path | None = None, exact: bool = False,
          within: float | None = None, per: str | None = None,
          discount: float | str | None = None,
          policies: Path | Sequence[Path] = (), certificate: Path | None = None,
          vary: str | Mapping[str, Iterable[object]] | None = None,
          points: int | None = None) -> SolveResult:
    """The certified constrained optimum. Raises InfeasibleError when there is none.

    `vary` is "load=0.5..2", or {"load": values}. It reads a loaded model's file again.
    """
    if isinstance(vary, Mapping):
        if len(vary) != 1:
            raise InputError("vary takes one name")
        vary = "".join(f"{name}={','.join(map(str, values))}" for name, values in vary.items())
    request = model_request(model, None, per, discount, needs_objective=True)
    if vary and isinstance(model, Model) and model._source and (per, discount) == (None, None):
        request = source_request(*model._source)
    return read_result(SolveResult, _core.solve(
        request, method, frontier, force, out, exact,
        within, [os.fspath(one) for one in as_list(policies)], certificate, vary,
        None if points is None else _count(points, "points")))


def verify(certificate: Path, model: ModelLike | None = None, *, per: str | None = None,
           discount: float | str | None = None) -> VerifyResult:
    """Checks a certificate, and that it is about `model`. The result is true if it is valid."""
    return read_result(VerifyResult, _core.verify(
        certificate, None if model is None else model_request(model, None, per, discount)))


def analyze(model: ModelLike, policy: Path | ArrayLike | None = None, *,
            theta: ArrayLike | None = None, settings: Settings = None, critic: bool = False,
            sup: bool = False, force: bool = False,
            quantities: str | Sequence[str] = (), exact: bool = False, per: str | None = None,
            discount: float | str | None = None, rule: Path | None = None,
            out: Path | None = None) -> AnalyzeResult:
    """One policy, exactly: "uniform", "optimal", a file, or a state × action table."""
    name = table = None
    if isinstance(policy, (str, os.PathLike)):
        name = os.fspath(policy)
    request = model_request(model, None, per, discount, needs_objective=name == "optimal")
    if is_pandas(policy):
        problem = request.open()[0]
        table = read_policy(policy, Names(*(
            names or range(count) for names, count in zip(problem.labels(), problem.shape())
        ))).tolist()
    elif name is None and policy is not None:
        table = np.atleast_2d(numbers(policy, "policy")).tolist()
    return read_result(AnalyzeResult, _core.analyze(
        request, name, table, _theta(theta), _assignments(settings), critic, sup, force,
        as_list(quantities), exact, None if rule is None else os.fspath(rule), out))


def learn(model: ModelLike, learner: LearnerLike = "pdnac-bi", *, steps: float,
          seeds: int = 1, seed: int = 0, settings: Settings = None, threads: int = 0,
          out: Path | None = None, per: str | None = None,
          discount: float | str | None = None) -> LearnResult:
    """True regret and violation. Raises NumericalError, with the cause, when a run fails."""
    extensions = Extensions()
    result = read_result(LearnResult, _core.learn(
        extensions.registries,
        model_request(model, extensions, per, discount, needs_objective=True),
        extensions.learner_name(learner), _assignments(settings), _count(steps, "steps"),
        _count(seeds, "seeds"), _count(seed, "seed"), _count(threads, "threads"), out))
    if result.failures:
        # The library keeps only the text of what an environment raised in a run.
        is_input = result.failures[0].cause.startswith("InputError: ")
        kind = InputError if is_input and isinstance(model, Simulator) else NumericalError
        raise kind("seed {seed} failed: {cause}".format(**result.failures[0])
                   ) from extensions.first_error()
    return result


def forecast(model: ModelLike, *, steps: ArrayLike, settings: Settings = None,
             seeds: int | None = None, force: bool = False, threads: int = 0,
             out: Path | None = None) -> Result:
    """Algorithm 1's expected regret, violation and peak, at each of `steps` up to 1e30."""
    return read_result(Result, _core.forecast(
        model_request(model, needs_objective=True), list(np.asarray(steps, dtype=float).ravel()),
        _assignments(settings), None if seeds is None else _count(seeds, "seeds"), force,
        _count(threads, "threads"), out))


def check(model: ModelLike | None = None, *,
          only: str | Conjecture | Sequence[str | Conjecture] = (), form: str | None = None,
          theta: ArrayLike | None = None, settings: Settings = None, search: bool = False,
          force: bool = False, threads: int = 0, out: Path | None = None,
          claim: Path | Sequence[Path] = (), prove: bool = False,
          certificate: Path | None = None, coq: Path | None = None) -> CheckResult:
    """Verdicts on the paper's statements, on the conjectures in `only`, or on each `claim`.

    A claim is its text, a file, or the name of a lemma in `catalogue("lemmas")`.
    """
    extensions = Extensions()
    return read_result(CheckResult, _core.check(
        extensions.registries, None if model is None else model_request(model),
        [extensions.check_name(one) for one in as_list(only)], form, _theta(theta),
        _assignments(settings), search, force, _count(threads, "threads"), out,
        [os.fspath(one) for one in as_list(claim)], prove, certificate, coq))


def sweep(grid: Path | Mapping[str, Any], *, out: Path | None = None, threads: int = 0,
          shard: tuple[int, int] = (0, 1), dry_run: bool = False) -> SweepResult:
    """Runs what `out` lacks of a sweep file, or of a dict with the same keys.

    A dict may also hold Model objects and learners of your own. Failed runs are in `failures`.
    """
    extensions = Extensions(is_shard=out is not None and shard[1] > 1)
    return read_result(SweepResult, _core.sweep(
        extensions.registries, sweep_request(grid, extensions), out, _count(threads, "threads"),
        _count(shard[0], "shard"), _count(shard[1], "shard"), dry_run))


def tune(sweep: Path | Mapping[str, Any], trials: int = 32, out: Path | None = None, *,
         tuning_seeds: int = 8, threads: int = 0) -> TuneResult:
    """Gives each learner of a sweep the same search, and runs the winners on the sweep's seeds."""
    extensions = Extensions()
    return read_result(TuneResult, _core.tune(
        extensions.registries, sweep_request(sweep, extensions), _count(trials, "trials"),
        _count(tuning_seeds, "tuning_seeds"), _count(threads, "threads"), out))


def probe(learner: LearnerLike, *, settings: Settings = None, reference: LearnerLike | None = None,
          steps: float = 1e5, seeds: int = 8, states: int = 4, constraints: int | None = None,
          tries: int = 1000, seconds: float = 30, seed: int = 0, threads: int = 0,
          out: Path | None = None) -> ProbeResult:
    """The small `model` on which the learner is furthest behind the reference, with their runs."""
    extensions = Extensions()
    return read_result(ProbeResult, _core.probe(
        extensions.registries, extensions.learner_name(learner), _assignments(settings),
        None if reference is None else extensions.learner_name(reference), _count(steps, "steps"),
        _count(seeds, "seeds"), _count(states, "states"),
        None if constraints is None else _count(constraints, "constraints"), _count(tries, "tries"),
        seconds, _count(seed, "seed"), _count(threads, "threads"), out))


def plot(folder: Path, *, models: Sequence[str] = (), learners: Sequence[str] = (),
         figure: FigureLike | Sequence[FigureLike] = ()) -> PlotResult:
    """Writes the figures, the tables and index.html into a results folder.

    Each `figure` is a figure/1 file, or a dict with the same keys. The folder keeps it.
    """
    def plain(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise InputError(f"a figure cannot hold {value!r}")
        return value.tolist()

    given: list[Any] = [figure] if isinstance(figure, Mapping) else as_list(figure)
    return read_result(PlotResult, _core.plot(
        folder, as_list(models), as_list(learners),
        [one for one in given if not isinstance(one, Mapping)],
        [json.dumps({"format": "figure/1", **one}, default=plain, indent=1)
         for one in given if isinstance(one, Mapping)]))


def convert(model: ModelLike, out: Path) -> Result:
    """Writes the model in the format that the extension names."""
    return read_result(Result, _core.convert(model_request(model), out))


def catalogue(only: str = "") -> Result:
    """What `unichain list` prints."""
    return read_result(Result, _core.catalogue(only))
