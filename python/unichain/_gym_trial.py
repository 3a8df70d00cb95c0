"""Reads an environment's table, and steps the environment to see whether it keeps to it."""

import contextlib
import copy
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._core import InputError
from ._gym_wrappers import acting_wrappers, author, environment_name, time_limit

#: Enough to meet a rule that shows once in some tens of episodes.
_STEPS = 30_000
#: Short episodes try many starts. The last third is not cut short, to meet a late truncation.
_SHORT_EPISODE, _SHORT_STEPS = 100, 20_000
_FALSE_ALARM = 1e-12


class Outcome(NamedTuple):
    """One entry of `P`, with the environment's own numbers for states and actions."""

    state: int
    action: int
    chance: float
    target: int
    reward: float
    ends: bool


def first_of(inner: Any, space: str) -> int:
    return int(getattr(getattr(inner, space, None), "start", 0))


def _items(table: Any, first: int) -> Any:
    return table.items() if isinstance(table, Mapping) else enumerate(table, first)


def outcomes_of(inner: Any) -> list[Outcome]:
    try:
        return [Outcome(int(state), int(action), float(chance), int(target), float(paid),
                        bool(ends))
                for state, row in _items(inner.P, first_of(inner, "observation_space"))
                for action, listed in _items(row, first_of(inner, "action_space"))
                for chance, target, paid, ends in listed if chance != 0]
    except (TypeError, ValueError) as error:
        raise InputError("P[state][action] must list (probability, next state, reward, "
                         f"terminated): {error}") from None


@contextlib.contextmanager
def _on_copies(layers: list[Any]) -> Iterator[Any]:
    """Chains the layers, and gives each a copy of its attributes meanwhile.

    The objects stay the same, since a reward's function may look at them through a closure.
    """
    originals = [vars(layer) for layer in layers]
    memo = {id(shared): shared for shared in (*layers, layers[0].P)}
    try:
        for layer, below in zip(layers, [None, *layers]):
            own = vars(layer) | ({"render_mode": None} if below is None else {"env": below})
            layer.__dict__ = own
            for name, value in own.items():
                # A window or an open file cannot be copied.
                with contextlib.suppress(TypeError, copy.Error):
                    own[name] = copy.deepcopy(value, memo)
        yield layers[-1]
    finally:
        for layer, original in zip(layers, originals):
            layer.__dict__ = original


def _broken(env: Any, what: str) -> InputError:
    return InputError(f"{environment_name(env)} does not keep to its table P: {what}; learn on "
                      "unichain.gym.simulator() instead")


def _told(choice: Any, result: Any) -> str:
    if choice is None:
        return f"it started in state {result}"
    return ("from state {}, action {} led to state {} with reward {:g} and terminated={}"
            .format(*choice, *result))


def _result(target: Any, paid: Any, ends: Any) -> tuple[Any, ...]:
    """An environment may pay in single precision what its table lists in double."""
    return target, float(np.float32(paid)), bool(ends)


def _walk(env: Any, outcomes: list[Outcome]) -> Iterator[tuple[Any, Any]]:
    """Each state and action with its result, and None with each start."""
    choices: dict[Any, list[int]] = defaultdict(list)
    for one in outcomes:
        choices[one.state] += [one.action] * (1 if one.target == one.state else 8)
    limit, state, age = time_limit(env), None, 0
    for step, draw in enumerate(np.random.default_rng(1).random(_STEPS)):
        if state not in choices or (age == _SHORT_EPISODE and step < _SHORT_STEPS):
            state, age = np.asarray(env.reset()[0]).tolist(), 0
            yield None, state
            continue
        action = choices[state][int(draw * len(choices[state]))]
        target, paid, *_, ends, truncated, _ = env.step(action)
        target, age = np.asarray(target).tolist(), age + 1
        if truncated and not ends and age != limit:
            raise _broken(env, f"it truncated an episode by itself, after {age} steps")
        yield (state, action), _result(target, paid, ends)
        state = None if ends or truncated else target


def _compare(env: Any, outcomes: list[Outcome], starts: dict[int, float]) -> None:
    listed: dict[Any, dict[Any, float]] = defaultdict(lambda: defaultdict(float), {None: starts})
    for one in outcomes:
        listed[one.state, one.action][_result(one.target, one.reward, one.ends)] += one.chance
    seen: dict[Any, Counter[Any]] = defaultdict(Counter)
    for choice, result in _walk(env, outcomes):
        if result not in list(listed[choice]):
            raise _broken(env, _told(choice, result) + ", which is not listed")
        seen[choice][result] += 1
    # Hoeffding's bound, united over the results and over how often a choice may have been made.
    exponent = math.log(2 * (len(outcomes) + len(starts)) * _STEPS / _FALSE_ALARM)
    for choice, counts in seen.items():
        total = counts.total()
        for result, chance in listed[choice].items():
            if abs(counts[result] / total - chance) > math.sqrt(exponent / (2 * total)):
                raise _broken(env, f"{_told(choice, result)} in {counts[result]} of {total} "
                                   f"trials, and the listed chance is {chance:g}")


def tried_outcomes(env: Any, initial: Array) -> list[Outcome]:
    """With the rewards that the wrappers pay."""
    inner, wrappers = env.unwrapped, acting_wrappers(env)
    paying = [layer for layer in wrappers if author(layer, "step") == "RewardWrapper"]
    outcomes = outcomes_of(inner)
    if not hasattr(inner, "step") or author(inner, "step") == "Env":
        if paying:
            raise InputError(f"{environment_name(env)} cannot be stepped, so there is no telling "
                             f"what the wrapper {type(paying[0]).__name__} pays")
        return outcomes
    first = first_of(inner, "observation_space")
    with _on_copies([inner, *wrappers]) as trial:
        trial.reset(seed=0)
        for layer in paying:
            outcomes = [one._replace(reward=float(layer.reward(one.reward))) for one in outcomes]
        _compare(trial, outcomes,
                 {first + int(state): initial[state] for state in np.flatnonzero(initial)})
    return outcomes
