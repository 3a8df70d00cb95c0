"""To and from Gymnasium. Here a trajectory never ends, so an episode's end becomes a restart."""

import copy
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from . import _core
from ._arrays import numbers
from ._core import InputError
from ._gym_tables import has_table, model
from ._gym_trial import outcomes_of
from ._gym_wrappers import environment_name as _name
from ._gym_wrappers import time_limit
from ._identity import Version, digest, remember_source
from ._models import Constraint, Model, ModelLike, Simulator
from ._requests import model_request

__all__ = ["Constraint", "Env", "InputError", "Model", "Simulator", "model", "simulator"]

#: Keeps an environment's generator apart from a learner's default_rng(context.seed).
_SEED_STREAM = 1
_TRIAL_STEPS = 500
_MOST_LISTED_STATES = 1_000_000


def _counts(space: Any) -> tuple[Any, Any] | None:
    """For a space of whole numbers, the least value of each part and how many it has."""
    if isinstance(space, spaces.MultiDiscrete):
        return np.ravel(getattr(space, "start", 0 * space.nvec)), np.ravel(space.nvec)
    parts = space.spaces if isinstance(space, spaces.Tuple) else [space]
    if not all(isinstance(part, spaces.Discrete) for part in parts):
        return None
    return np.array([part.start for part in parts]), np.array([part.n for part in parts])


def _observation_ends(space: Any) -> list[tuple[float, float]] | None:
    if isinstance(space, spaces.Box):
        return list(zip(space.low.flat, space.high.flat))
    counts = _counts(space)
    return None if counts is None else list(zip(counts[0], counts[0] + counts[1] - 1))


def _stepped(env: Any, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
    """Safety-Gymnasium gives a cost after the reward."""
    observation, reward, *cost, terminated, truncated, info = env.step(action)
    return observation, reward, terminated, truncated, {**info, **dict(zip(["cost"], cost))}


class _Episodes:
    """Episodes end to end, as one trajectory."""

    def __init__(self, env: Any, seed: int, ranges: dict[str, tuple[float, float]],
                 constraints: Sequence[Constraint], listed: bool,
                 excesses: dict[str, tuple[str, float]], may_end: bool) -> None:
        self._may_end = may_end
        self._env = env
        self._ranges = ranges
        self._costs = {one.name: one.cost for one in constraints if one.cost}
        self._counts = _counts(env.observation_space) if listed else None
        self._excesses = excesses
        own_seed = np.random.SeedSequence(seed, spawn_key=[_SEED_STREAM]).generate_state(1)[0]
        self._see(env.reset(seed=int(own_seed))[0])

    def _see(self, observation: Any) -> None:
        self._observation = observation
        self.state = np.ravel(observation).tolist()
        if self._counts is not None:
            firsts, sizes = self._counts
            self.state = int(np.ravel_multi_index(np.ravel(observation) - firsts, sizes))

    def step(self, action: int) -> dict[str, float]:
        action += int(self._env.action_space.start)
        observation, reward, terminated, truncated, info = _stepped(self._env, action)
        if (terminated or truncated) and not self._may_end:
            raise InputError(f"an episode of {_name(self._env)} ended, though none did in a trial; "
                             'give gym.simulator per="episodes" or per="steps"')
        info |= {name: cost(self._observation, action, observation)
                 for name, cost in self._costs.items()}
        info |= {"reward": reward, "episodes": terminated or truncated}
        self._see(self._env.reset()[0] if terminated or truncated else observation)
        for name, (low, high) in self._ranges.items():
            if name not in info:
                raise InputError(f"a constraint names {name!r}, which is no key of info; give it a "
                                 "cost(state, action, next_state)")
            if not low <= info[name] <= high:
                raise InputError(f"{name} is {info[name]}, outside its range [{low}, {high}]")
        values = {name: float(info[name]) for name in [*self._ranges, "episodes"]}
        return values | {excess: values[name] - bound * values["episodes"]
                         for excess, (name, bound) in self._excesses.items()}


def _range(values: Any, name: str) -> tuple[float, float]:
    ends = numbers(values, name)
    if ends.shape != (2,) or not (np.abs(ends) < 1e30).all() or ends[0] > ends[1]:
        raise InputError(f"{name} has the range {values!r}; give a finite (low, high)")
    return float(ends[0]), float(ends[1])


def _is_episodic(env: Any) -> bool:
    if time_limit(env) or (has_table(env) and any(one.ends for one in outcomes_of(env.unwrapped))):
        return True
    env.reset(seed=0)
    actions = np.random.default_rng(1).integers(env.action_space.n, size=_TRIAL_STEPS)
    return any(any(_stepped(env, int(action + env.action_space.start))[2:4]) for action in actions)


def simulator(make: Callable[[], Any], reward_range: tuple[float, float],
              constraints: Sequence[Constraint] = (), *,
              observation_ranges: Sequence[tuple[float, float]] | None = None,
              name: str | None = None, version: Version = None,
              per: str | None = None) -> Simulator:
    """Any environment with discrete actions; `make` builds one for each run.

    A constraint names a key of `info` or "episodes", or has a `cost`. If episodes end, the
    reward and the bounds are for each episode, unless per="steps". Stored runs are reused only
    under a `version`.
    """
    env = make()
    ends = _observation_ends(env.observation_space)
    if not isinstance(env.action_space, spaces.Discrete) or ends is None:
        raise InputError(f"{_name(env)} needs Discrete actions, and observations that are a Box, "
                         "Discrete, MultiDiscrete or a Tuple of Discrete")
    if per not in (None, "episodes", "steps"):
        raise InputError(f'per is {per!r}, but a simulator takes "episodes" or "steps"')
    counts = _counts(env.observation_space)
    states = 0 if counts is None else np.prod(counts[1], dtype=float)
    listed = isinstance(env.observation_space, spaces.Discrete) or 0 < states <= _MOST_LISTED_STATES
    coordinates = [] if listed else [_range(pair, "observation_ranges: an observation") for pair in
                                     (ends if observation_ranges is None else observation_ranges)]
    ranges = {"reward": _range(reward_range, "reward")} | {
        one.name: _range((0, 1) if one.name == "episodes" else one.values, one.name)
        for one in constraints}
    bounded = [(one.name, *ranges[one.name], upper, bound)
               for one in constraints for upper, bound in one.bounds()]
    per = per or ("episodes" if _is_episodic(env) else None)
    may_end, per = per is not None, None if per == "steps" else per
    excesses = {}
    if per:
        excesses = {f"excess of {signal} over {bound:g}": (signal, bound)
                    for signal, *_, bound in bounded}
        bounded = [(f"excess of {signal} over {bound:g}", low - max(bound, 0), high - min(bound, 0),
                    upper, 0) for signal, low, high, upper, bound in bounded]

    def code() -> list[object]:
        made = make()
        return [make, *(one.cost for one in constraints), type(made.unwrapped), str(made),
                made.spec and (made.spec.kwargs, made.spec.max_episode_steps)]

    remember_source(make)
    identity = (name, _name(env), coordinates, ranges, bounded, excesses, per, _SEED_STREAM)
    environment = _core.Environment(
        name or _name(env), digest(identity),
        lambda seed: _Episodes(make(), seed, ranges, constraints, listed, excesses, may_end),
        int(states) if listed else 0, coordinates, int(env.action_space.n), ranges["reward"],
        bounded, per is not None)
    return Simulator(environment, version, code)


class Env(gymnasium.Env):  # type: ignore
    """One of our models or simulators. `info` holds each constrained signal, and `action_mask`.

    The reward is the model's objective as given, also when that is to be minimised. In place of an
    action that is not available, the first one that is gets taken. `info["action"]` says which.
    """

    def __init__(self, source: ModelLike, render_mode: None = None) -> None:
        if render_mode is not None:
            raise InputError(f"render_mode is {render_mode!r}, but a model has no pictures")
        self._environment = _core.Environment.open(model_request(source))
        self._states, ranges, self._actions, self._names = self._environment.describe()
        ends = np.transpose(ranges)
        self.action_space = spaces.Discrete(self._actions)
        self.observation_space = (
            spaces.Discrete(self._states) if self._states
            else spaces.Box(ends[0], ends[1], dtype=np.float64))
        self._start(0)

    def _start(self, seed: int) -> None:
        self._trajectory = self._environment.start(seed)
        self._history = seed, array("I")

    def __deepcopy__(self, memo: dict[int, Any]) -> "Env":
        """A simulator cannot be copied, so the copy repeats the steps since the last reset."""
        twin = copy.copy(self)
        twin.__dict__ = copy.deepcopy(self.__dict__, memo | {
            id(shared): shared for shared in (self._environment, self._trajectory)})
        twin._start(self._history[0])
        for action in self._history[1]:
            twin.step(action)
        return twin

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        index, coordinates, available = self._trajectory.observe()
        mask = np.zeros(self._actions, dtype=np.int8)
        mask[available] = 1
        return index if self._states else np.array(coordinates), {"action_mask": mask}

    def reset(self, *, seed: int | None = None,
              options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._start(int(self.np_random.integers(2**53)))
        return self._observe()

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < self._actions:
            raise InputError(f"the action is {action}, but there are {self._actions}")
        available = self._trajectory.observe()[2]
        taken = int(action) if action in available else available[0]
        reward, *others = self._trajectory.step(taken)
        self._history[1].append(taken)
        observation, info = self._observe()
        return observation, reward, False, False, {
            "action": taken, **info, **dict(zip(self._names[1:], others))}
