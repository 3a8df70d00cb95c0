"""What the wrappers of an environment do to its table. It needs no import of Gymnasium."""

from typing import Any

from ._core import InputError

_WATCHING = {"Wrapper", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics",
             "RecordVideo", "RenderCollection", "HumanRendering"}


def environment_name(env: Any) -> str:
    return str(env.spec.id if getattr(env, "spec", None) else type(env.unwrapped).__name__)


def author(layer: Any, method: str) -> str | None:
    """The class of Gymnasium's that defines the method. None if it is someone else's."""
    owner = next((kind for kind in type(layer).__mro__ if method in vars(kind)), None)
    if method in vars(layer) or owner is None:
        return None
    return owner.__name__ if owner.__module__.split(".")[0] in ("gymnasium", "gym") else None


def wrappers_of(env: Any) -> list[Any]:
    """From the innermost."""
    return [] if env is env.unwrapped else [*wrappers_of(env.env), env]


def time_limit(env: Any) -> int | None:
    return min((int(layer._max_episode_steps) for layer in wrappers_of(env)
                if any(kind.__name__ == "TimeLimit" for kind in type(layer).__mro__)), default=None)


def acting_wrappers(env: Any) -> list[Any]:
    """Time limits and reward wrappers, from the innermost. Others must only watch."""
    acting = []
    for layer in wrappers_of(env):
        authors = {author(layer, "step"), author(layer, "reset")} - _WATCHING
        if not authors <= {"TimeLimit", "RewardWrapper"} or any(
                getattr(layer, space, None) != getattr(layer.env, space, None)
                for space in ("action_space", "observation_space")):
            raise InputError(
                f"the wrapper {type(layer).__name__} can change what {environment_name(env)} does, "
                "which its table P does not show; learn on unichain.gym.simulator(), or give "
                "env.unwrapped for the task without wrappers")
        if authors:
            acting.append(layer)
    return acting
