"""Models from the tables of Gymnasium's environments. It needs no import of Gymnasium."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import Array, Entries, numbers
from ._core import InputError
from ._episodic import Task
from ._frames import Names, read_initial, read_signal
from ._gym_trial import first_of, tried_outcomes
from ._gym_wrappers import environment_name, time_limit
from ._models import Constraint, Model, as_list, distinct_signals


def has_table(env: Any) -> bool:
    return hasattr(env.unwrapped, "P") and hasattr(env.unwrapped, "initial_state_distrib")


def model(env: Any, constraints: Sequence[Constraint | str] = (), *, per: str | None = None,
          discount: float | str | None = None) -> Model:
    """An environment with a table `P`, such as FrozenLake, with its time limit and its rewards.

    If episodes end, the reward, the bounds and a discount are those of one episode, and per="steps"
    gives the average for each step. A constraint's values go by the environment's own states, with
    the next state as it is before a restart.
    """
    if not has_table(env):
        raise InputError(f"{environment_name(env)} has no P and initial_state_distrib to make a "
                         "model from; learn on unichain.gym.simulator() instead")
    inner = env.unwrapped
    states, actions = len(inner.initial_state_distrib), int(inner.action_space.n)
    first_state = first_of(inner, "observation_space")
    first_action = first_of(inner, "action_space")
    names = Names(range(first_state, first_state + states),
                  range(first_action, first_action + actions))
    initial = read_initial(inner.initial_state_distrib, names.states)
    outcomes = tried_outcomes(env, initial)
    listed = Entries(np.array([(one.state - first_state, one.action - first_action,
                                one.target - first_state, one.chance) for one in outcomes]),
                     states, actions)
    if listed.rows.size == 0 or not ((listed.rows[:, :3] >= 0)
                                     & (listed.rows[:, :3] < (states, actions, states))).all():
        raise InputError("P is empty, or names a state or an action outside the spaces")

    def table(one: Constraint) -> Array:
        cost = one.values if callable(one.values) else one.cost
        if cost is None:
            return read_signal(one.values, listed, names, one.name)
        return listed.means(numbers([cost(step.state, step.action, step.target)
                                     for step in outcomes], one.name))

    bounds = as_list(constraints)
    signals = distinct_signals([
        ("reward", listed.means(np.array([one.reward for one in outcomes]))),
        *((one.name, table(one)) for one in bounds
          if not isinstance(one, str) and (one.cost or one.values is not None))])
    if "episodes" in signals:
        raise InputError("the signal 'episodes' counts their ends; rename the constraint")
    return Task(environment_name(env), listed, np.array([one.ends for one in outcomes]), initial,
                signals, [one if isinstance(one, str)
                          else Constraint(one.name, None, one.at_most, one.at_least)
                          for one in bounds], names, time_limit(env)).model(per, discount)
