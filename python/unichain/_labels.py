"""Matches the labels of pandas objects to names. It needs no import of pandas."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ._core import InputError


def is_pandas(value: Any) -> bool:
    return hasattr(value, "iloc")


def key(label: Any) -> str:
    """1, "1" and 1.0 are one label, since read_csv makes an index numbers and a header text."""
    if isinstance(label, tuple):
        label = tuple(part.item() if isinstance(part, np.generic) else part for part in label)
    text = str(label)
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d*", text) else text


def distinct(labels: Iterable[Any]) -> list[Any]:
    return list({key(label): label for label in labels}.values())


def _numbered(labels: Iterable[Any], name: str) -> dict[str, int]:
    numbered: dict[str, int] = {}
    for place, label in enumerate(labels):
        if numbered.setdefault(key(label), place) != place:
            raise InputError(f"{name} has the label {label!r} twice")
    return numbered


def places(labels: Iterable[Any], names: Sequence[Any], name: str, kind: str) -> list[int]:
    """Where each label stands among the names."""
    known = _numbered(names, f"the list of {kind}s")
    try:
        return [known[key(label)] for label in labels]
    except KeyError as error:
        shown = ", ".join([*list(known)[:5], *["..."] * (len(known) > 5)])
        raise InputError(f"{name} has the label {error}, which is no {kind} ({shown}); a pandas "
                         "object goes by its labels") from None


def order(labels: Iterable[Any], names: Sequence[Any], name: str, kind: str) -> list[int]:
    """Where each name stands among the labels, which must be the same in any order."""
    found = _numbered(labels, name)
    places(found, names, name, kind)
    try:
        return [found[key(one)] for one in names]
    except KeyError as error:
        raise InputError(f"{name} has no label for the {kind} {error}") from None


def by_rows(values: Any, names: Sequence[Any], name: str, kind: str = "state") -> Any:
    """A pandas object as an array with its rows in the order of the names. Others pass."""
    if not is_pandas(values):
        return values
    return values.to_numpy()[order(values.index, names, name, kind)]


def refuse_labels(values: Any, name: str) -> None:
    """For whatever is about to be read by position."""
    if is_pandas(values):
        for axis in values.axes:
            for place, label in enumerate(axis):
                if key(label) != str(place):
                    raise InputError(f"{name} is read by position, but holds a pandas object with "
                                     f"the label {label!r}; give an array")
    elif isinstance(values, (list, tuple)) and values and not np.isscalar(values[0]):
        for part in values:
            refuse_labels(part, name)
