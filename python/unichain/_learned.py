"""A run's last policy, as a function."""

import json
import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, numbers
from ._core import InputError


class LearnedPolicy:
    """Call it with a state's index or coordinates, for the probability of each action."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        table, theta = document.get("policy"), document.get("theta")
        self._learned: Any = document.get("learned")
        if table is None and theta is None:
            raise InputError("there is neither a table of probabilities nor a learned theta")
        #: State × action; None where the states are not listed.
        self.table = None if table is None else numbers(table, "policy")
        #: None for a learner without a policy class.
        self.theta = None if theta is None else numbers(theta, "theta")
        keys = ("states", "actions", "policy", "theta", "learned")
        self._text = json.dumps({"format": "policy/1", **{key: document.get(key) for key in keys}},
                                default=_plain)
        #: The names of the table's rows and columns; None where the model has none.
        self.states: Sequence[str] | None = document.get("states")
        self.actions: Sequence[str] | None = document.get("actions")
        self._function: _core.PolicyOfCoordinates | None = None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "LearnedPolicy":
        """From `save`, or from the folder `policies` of stored results."""
        return cls(json.loads(_core.policy_text(path)))

    def save(self, path: str | os.PathLike[str]) -> pathlib.Path:
        """Writes a file for `analyze`, or for the setting `start_file`."""
        pathlib.Path(path).write_text(self._text + "\n", "utf-8")
        return pathlib.Path(path)

    def __call__(self, state: int | ArrayLike, actions: Sequence[int] | None = None) -> Array:
        """With coordinates, `actions` are those available; by default, all."""
        if self.table is not None and isinstance(state, (int, np.integer)):
            if not 0 <= state < len(self.table):
                raise InputError(f"there is no state {state}: there are {len(self.table)}")
            return np.array(self.table[state])
        self._function = self._function or _core.PolicyOfCoordinates(self._text)
        available = range(self._learned["actions"]) if actions is None else actions
        return np.array(self._function.probabilities(list(numbers(state, "state").ravel()),
                                                     sorted(set(available))))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (json.loads(self._text),)


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else value.tolist()
