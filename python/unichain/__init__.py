"""Exact solvers and learners for average-reward constrained MDPs."""

from . import _core
from ._commands import (analyze, catalogue, check, convert, forecast, learn, plot, solve, sweep,
                        verify)
from ._core import InfeasibleError, InputError, NumericalError, OutputError
from ._extensions import Bound, Context, Hypothesis, Learner
from ._learned import LearnedPolicy
from ._models import Constraint, Model, Simulator
from ._results import (AnalyzeResult, CheckResult, LearnResult, PlotResult, Result, SolveResult,
                       SweepResult, VerifyResult)
from ._subject import Subject
from ._tables import load

__version__: str = _core.version

__all__ = [
    "AnalyzeResult", "Bound", "CheckResult", "Constraint", "Context", "Hypothesis",
    "InfeasibleError", "InputError", "LearnResult", "LearnedPolicy", "Learner", "Model",
    "NumericalError", "OutputError", "PlotResult", "Result", "Simulator", "SolveResult", "Subject",
    "SweepResult", "VerifyResult",
    "analyze", "catalogue", "check", "convert", "forecast", "learn", "load", "plot", "solve",
    "sweep", "verify",
]
