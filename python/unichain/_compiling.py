"""Compiles a loop with Numba. Only a call that runs a loop imports this."""

import ctypes
import inspect
import pickle
import random
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, overload

from . import _loop
from ._loop import STOPPED, Run, Stopped

_compiled: dict[Any, tuple[bytes, dict[Any, Any]]] = {}


def _c_call(index: int, result: Any) -> Any:
    """Calls the host's function of that index, with the run's address and a tuple of arguments."""
    def typed(_context: Any, run: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            address, calls = (builder.extract_value(values[0], Run._fields.index(name))
                              for name in ("address", "calls"))
            given = [address, *(builder.extract_value(values[1], i) for i in range(len(arguments)))]
            kind = ir.FunctionType(context.get_value_type(result), [one.type for one in given])
            return builder.call(
                builder.inttoptr(builder.extract_value(calls, index), kind.as_pointer()), given)
        return result(run, arguments), emit
    return intrinsic(typed)


_c_step, _c_uniform, _c_features = map(_c_call, range(3), (numba.int64, numba.float64, numba.int64))


def _step(run: Any, action: Any) -> Any:
    state = _c_step(run, (np.int64(action),))
    if state == STOPPED:
        raise Stopped
    return state


def _uniform(run: Any) -> Any:
    return _c_uniform(run, ())


def _features(run: Any, state: Any) -> Any:
    out = np.empty(run.feature_count)
    if _c_features(run, (np.int64(state), run.coordinates.ctypes.data, out.ctypes.data)) == STOPPED:
        raise Stopped
    return out


def _report_due(run: Any) -> Any:
    return run.due[0] != 0


# An action that is no whole number is an error, as it is uncompiled.
overload(_loop.step, strict=False)(
    lambda run, action: _step if isinstance(action, (numba.types.Integer, numba.types.Boolean))
    else None)
overload(_loop.uniform, strict=False)(lambda run: _uniform)
overload(_loop.features, strict=False)(lambda run, state: _features)
overload(_loop.report_due, strict=False)(lambda run: _report_due)


def _seed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


_seed_thread = numba.njit("void(int64)")(_seed)


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _is_helper(value: object, user: Any) -> bool:
    return inspect.isfunction(value) and value.__module__ == user.__module__


def _frozen_in(function: Any, seen: set[Any]) -> Iterator[object]:
    """What compiling makes constant: the globals that the function names, and its closure."""
    seen.add(function)
    names = sorted(set(_names_in(function.__code__)))
    values = [*map(function.__globals__.get, names),
              *(cell.cell_contents for cell in function.__closure__ or ())]
    values += [vars(one).get(name) for one in values if inspect.ismodule(one) for name in names]
    for value in values:
        yield value if isinstance(value, (int, float, tuple, np.ndarray)) else id(value)
        if _is_helper(value, function) and value not in seen:
            yield from _frozen_in(value, seen)


def _jitted(function: Any, done: dict[Any, Any]) -> Any:
    """A copy of the function, in which the functions of its own module are compiled too."""
    def swapped(value: object) -> object:
        return _jitted(value, done) if _is_helper(value, function) else value

    if function not in done:
        scope = dict(function.__globals__)
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        copy = types.FunctionType(function.__code__, scope, None, function.__defaults__, cells)
        done[function] = numba.njit(nogil=True, boundscheck=True)(copy)
        scope.update({name: swapped(scope[name])
                      for name in _names_in(function.__code__) if name in scope})
        for cell, original in zip(cells, function.__closure__ or ()):
            cell.cell_contents = swapped(original.cell_contents)
    return done[function]


def _for_numba(run: Run, names: Sequence[str]) -> Run:
    values = tuple(np.nan if run.settings.get(name) is None else run.settings[name]
                   for name in names)
    return run._replace(
        settings=np.array([values], [(name, float) for name in names])[0],
        calls=tuple(ctypes.cast(call, ctypes.c_void_p).value or 0 for call in run.calls))


def compile_loop(function: Callable[[Run], object], names: Sequence[str]) -> Callable[[Run], None]:
    """For the settings of those names. Raises NumbaError. It compiles again after any change."""
    key = pickle.dumps((names, [*_frozen_in(function, set())]))
    if _compiled.get(function, (b"",))[0] != key:
        blank = _loop.Host()
        example = _for_numba(_loop.run_at(ctypes.addressof(blank), blank, {}), names)
        jitted: dict[Any, Any] = {}
        _jitted(function, jitted).compile((numba.typeof(example),))
        # The key has the helpers' ids, which stay theirs only while they are kept.
        _compiled[function] = key, jitted
    compiled = _compiled[function][1][function]

    def run_compiled(run: Run) -> None:
        _seed_thread(run.seed % 2**32)
        compiled(_for_numba(run, names))

    return run_compiled
