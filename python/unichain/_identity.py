"""What the stored runs of a Python learner or simulator are known by."""

import contextlib
import functools
import hashlib
import inspect
import secrets
from collections.abc import Iterator
from tokenize import TokenError
from types import CodeType
from typing import Any, TypeAlias

Version: TypeAlias = str | int | None

_PLAIN = (bool, int, float, str, bytes, tuple, list, dict, type(None))


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


@functools.cache
def _source(code: CodeType, _file: str) -> str:
    """As it was first read, since the file can be edited while the old code still runs.

    The key needs the file, since code objects of different files can compare equal.
    """
    return inspect.getsource(code)


def _own_text(item: Any) -> Iterator[object]:
    """The source of a function or of a class's methods, and the plain values that they hold."""
    if isinstance(item, _PLAIN):
        yield item
    elif inspect.isfunction(item) and not hasattr(item, "__wrapped__"):
        yield _source(item.__code__, item.__code__.co_filename)
        held = [*(item.__defaults__ or ()), *(item.__kwdefaults__ or {}).values()]
        for cell in item.__closure__ or ():
            with contextlib.suppress(ValueError):
                held.append(cell.cell_contents)
        yield [value for value in held if isinstance(value, _PLAIN)]
    elif isinstance(item, functools.partial):
        yield [*_own_text(item.func)], item.args, item.keywords
    elif inspect.isclass(item):
        for kind in item.__mro__:
            if not kind.__module__.startswith("unichain."):
                yield [(name, [*_own_text(member)]) for name, member in vars(kind).items()
                       if not inspect.isclass(member) and name != "__firstlineno__"]
    else:
        for name in ("__func__", "__wrapped__", "fget", "func"):
            if hasattr(item, name):
                yield from _own_text(getattr(item, name))


def remember_source(code: object) -> None:
    """To be called as the code is defined, while its file still says what it does."""
    identity("", code)


def identity(version: Version, *code: object) -> str:
    """The same for the same version and source. If either is unknown, it is new each time."""
    if version is not None:
        with contextlib.suppress(OSError, SyntaxError, TokenError):
            return digest((str(version), [[*_own_text(item)] for item in code]))
    return secrets.token_hex(16)
