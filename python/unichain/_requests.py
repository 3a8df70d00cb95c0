"""Whatever the user gives as a model, in the form that the library takes."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core, _gym_tables
from ._core import InputError
from ._extensions import Extensions
from ._identity import digest
from ._models import Model, ModelLike, Path, Simulator, as_list, options_of


def model_request(model: ModelLike, extensions: Extensions | None = None, per: str | None = None,
                  discount: float | str | None = None, *,
                  needs_objective: bool = False) -> _core.ModelRequest:
    """A call that may store runs gives its `extensions`."""
    if hasattr(model, "unwrapped"):
        model, per, discount = _gym_tables.model(model, per=per, discount=discount), None, None
    elif not isinstance(model, (Model, Simulator, str, os.PathLike)):
        model = Model(model)
    elif isinstance(model, Model) and model._remake and (per, discount) != (None, None):
        name, model = model.name, model._remake(per, discount)
        model.name, per, discount = name, None, None
    if needs_objective and isinstance(model, Model) and not model._has_objective:
        raise InputError("the model has no objective; give it a reward")
    problem = model._problem if isinstance(model, Model) else None
    environment = _identified(model, extensions) if isinstance(model, Simulator) else None
    source = "" if isinstance(model, (Model, Simulator)) else os.fspath(model)
    request = _core.ModelRequest(source, options_of(per=per, discount=discount), problem,
                                 environment)
    if isinstance(model, Model):
        request.label = model.name
    return request


def sweep_request(grid: Path | Mapping[str, Any], extensions: Extensions) -> _core.Sweep:
    if not isinstance(grid, Mapping):
        return _core.Sweep.read(grid)

    def named(entry: Any) -> Any:
        if not isinstance(entry, Mapping):
            return extensions.learner_name(entry)
        return {**entry, "name": named(entry["name"])} if "name" in entry else entry

    def plain(value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()

    models, objects = _sweep_models(grid.get("models", []), extensions)
    document = {"format": "sweep/1", **grid, "models": models}
    if "learners" in grid:
        given = grid["learners"]
        is_list = isinstance(given, (list, tuple, np.ndarray))
        document["learners"] = [*map(named, given)] if is_list else named(given)
    return _core.Sweep.parse(json.dumps(document, default=plain)).with_objects(objects)


def _sweep_models(models: Any,
                  extensions: Extensions) -> tuple[list[Any], dict[str, _core.ModelRequest]]:
    """The entries of a sweep with a key in place of each object, and the objects by their keys."""
    objects: dict[str, _core.ModelRequest] = {}

    def with_key(entry: Any) -> Any:
        options = dict(entry) if isinstance(entry, Mapping) else {"model": entry}
        model = options.get("model", "")
        if isinstance(model, (str, os.PathLike)):
            return entry
        # These two decide what the end of an episode becomes.
        is_task = hasattr(model, "unwrapped") or getattr(model, "_remake", None) is not None
        per, discount = (options.pop(one, None) if is_task else None for one in ("per", "discount"))
        options["model"] = key = f"object:{len(objects)}"
        objects[key] = request = model_request(model, extensions, per, discount,
                                               needs_objective="reward" not in options)
        request.label += (f" per {per}" if per else "") + (
            "" if discount is None else f" at {discount}")
        return options

    is_one = isinstance(models, Mapping) or getattr(models, "ndim", 0) == 2
    return [with_key(entry) for entry in ([models] if is_one else as_list(models))], objects


def _identified(simulator: Simulator, extensions: Extensions | None) -> _core.Environment:
    """At each call, since what a simulator builds may have changed since it was made."""
    environment = simulator._environment
    if extensions is None:
        return environment
    identity = extensions.identity(f"the simulator {environment.name!r}", simulator._version,
                                   *simulator._code())
    return environment.with_hash(digest((environment.content_hash, identity)))
