"""Runs a loop for the library, compiled where it can be, and explains its failures."""

import contextlib
import importlib.util
import random
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._core import InputError
from ._loop import Host, Loop, Run, Stopped, run_at

Body: TypeAlias = Callable[[Run], object]

_generators_in_use = threading.Lock()


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """All threads share Python's and NumPy's own generators, so uncompiled runs take turns."""
    with _generators_in_use:
        states = np.random.get_state(), random.getstate()
        np.random.seed(seed % 2**32)
        random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(states[0])
            random.setstate(states[1])


def _compiled(loop: Loop, names: Sequence[str]) -> Body | None:
    if not loop.compiled or importlib.util.find_spec("numba") is None:
        return None
    import numba
    if numba.config.DISABLE_JIT:
        return None
    from ._compiling import compile_loop
    try:
        return compile_loop(loop.function, names)
    except Exception as error:
        warnings.warn(f"Numba cannot compile {loop.function.__name__}, so it runs slowly; "
                      f"compiled=False accepts that. {error}")
        return None


class Driver:
    """Called with each run. It gives None, the cause of a failure, or "" to run once more."""

    def __init__(self, plain: Body, compiled: Body | None = None) -> None:
        self._plain, self._compiled = plain, compiled
        self.first_error: Exception | None = None
        #: The error of the compiled run that a thread is to repeat.
        self._repeating: dict[int, str] = {}
        #: By compiled error: what its first repetition showed.
        self._explained: dict[str, str] = {}

    @classmethod
    def of_loop(cls, loop: Loop, names: Sequence[str]) -> "Driver":
        def plain(run: Run) -> None:
            with _seeded(run.seed):
                loop.function(run)

        return cls(plain, _compiled(loop, names))

    def __call__(self, address: int, owner: object, settings: Mapping[str, Any]) -> str | None:
        repeated = self._repeating.pop(threading.get_ident(), None)
        body = self._compiled if self._compiled and not repeated else self._plain
        error = _error_of(body, run_at(address, owner, settings))
        if error is None:
            return None
        summary = f"{type(error).__name__}: {error}"
        if body is self._compiled:
            # Compiled code has no lines to show.
            if summary in self._explained:
                return f"{self._explained[summary]}\n(as in the first run that failed so)"
            self._repeating[threading.get_ident()] = summary
            return ""
        self.first_error = self.first_error or error
        frames = [frame for frame in traceback.extract_tb(error.__traceback__)
                  if not frame.filename.startswith(__file__.removesuffix("_driving.py"))]
        cause = "".join([summary, "\n", *traceback.format_list(frames)]).rstrip()
        if repeated:
            self._explained[repeated] = cause
        return cause


def _error_of(body: Body, run: Run) -> Exception | None:
    try:
        body(run)
    except Stopped as stop:
        if mistake := Host.from_address(run.address).error:
            return InputError(mistake.decode()).with_traceback(stop.__traceback__)
    except Exception as error:
        return error
    return None
