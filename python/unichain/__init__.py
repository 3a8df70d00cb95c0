"""Exact solvers and learners for average-reward constrained MDPs."""

from . import _core
from ._commands import (analyze, catalogue, check, convert, forecast, learn, plot, probe, solve,
                        sweep, tune, verify)
from ._core import InfeasibleError, InputError, NumericalError, OutputError
from ._extensions import Bound, Hypothesis
from ._learned import LearnedPolicy
from ._learner import Context, Learner
from ._loop import Loop, Run, features, loop, report_due, step, uniform
from ._models import Constraint, Model, Simulator
from ._results import (AnalyzeResult, CheckResult, LearnResult, PlotResult, ProbeResult, Result,
                       SolveResult, SweepResult, TuneResult, VerifyResult)
from ._subject import Subject
from ._tables import load

__version__: str = _core.version

__all__ = [
    "AnalyzeResult", "Bound", "CheckResult", "Constraint", "Context", "Hypothesis",
    "InfeasibleError", "InputError", "LearnResult", "LearnedPolicy", "Learner", "Loop", "Model",
    "NumericalError", "OutputError", "PlotResult", "ProbeResult", "Result", "Run", "Simulator",
    "SolveResult", "Subject", "SweepResult", "TuneResult", "VerifyResult",
    "analyze", "catalogue", "check", "convert", "features", "forecast", "learn", "load", "loop",
    "plot", "probe", "report_due", "solve", "step", "sweep", "tune", "uniform", "verify",
]
