"""Whatever the user gives as a model, in the form that the library takes."""

import os

from . import _core, _gym_tables
from ._extensions import Extensions
from ._identity import digest
from ._models import Model, ModelLike, Simulator, options_of


def model_request(model: ModelLike, extensions: Extensions | None = None, per: str | None = None,
                  discount: float | str | None = None) -> _core.ModelRequest:
    """A call that may store runs gives its `extensions`."""
    if hasattr(model, "unwrapped"):
        model = _gym_tables.model(model, per=per, discount=discount)
    elif not isinstance(model, (Model, Simulator, str, os.PathLike)):
        model = Model(model)
    problem = model._problem if isinstance(model, Model) else None
    environment = _identified(model, extensions) if isinstance(model, Simulator) else None
    source = "" if isinstance(model, (Model, Simulator)) else os.fspath(model)
    request = _core.ModelRequest(source, options_of(per=per, discount=discount), problem,
                                 environment)
    if isinstance(model, Model):
        request.label = model.name
    return request


def _identified(simulator: Simulator, extensions: Extensions | None) -> _core.Environment:
    """At each call, since what a simulator builds may have changed since it was made."""
    environment = simulator._environment
    if extensions is None:
        return environment
    identity = extensions.identity(f"the simulator {environment.name!r}", simulator._version,
                                   *simulator._code())
    return environment.with_hash(digest((environment.content_hash, identity)))
