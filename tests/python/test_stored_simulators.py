"""A stored run on a Gymnasium environment is reused only under the same version and source."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import unichain as uc

gymnasium = pytest.importorskip("gymnasium", reason="Debian 12 does not package Gymnasium")
gym = pytest.importorskip("unichain.gym")
wrappers = gymnasium.wrappers

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*left out")


def lake(**options):
    return gymnasium.make("FrozenLake-v1", **options)


def paying(bonus):
    return lambda: wrappers.TransformReward(lake(), lambda reward: max(reward, bonus))


class Coin(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    prize = 1.0

    def __init__(self):
        self.random = np.random.default_rng()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.random = np.random.default_rng(seed)
        return 0, {}

    def step(self, action):
        return 0, self.prize * self.random.random(), False, False, {}


gymnasium.register("Coin-v0", entry_point=Coin)

CHANGES = {
    "limit": (lake, lambda: lake(max_episode_steps=3)),
    "wrapper": (lake, paying(0.5)),
    "a wrapper's function": (paying(0.25), paying(0.5)),
    "a wrapper's argument": (lambda: wrappers.TimeLimit(lake(), 50),
                             lambda: wrappers.TimeLimit(lake(), 3)),
    "keyword": (lake, lambda: lake(is_slippery=False)),
    "statistics": (lambda: wrappers.RecordEpisodeStatistics(lake()), paying(0.5)),
    "own class": (Coin, type("Coin", (Coin,), {"prize": 0.5})),
}


def versioned(make, version=1, **options):
    return gym.simulator(make, (0, 1), version=version, per="steps", **options)


def sweep(simulator, out=None):
    return uc.sweep({"models": [simulator], "learners": ["uniform"], "steps": [1000], "seeds": 1},
                    out=out)


def assert_run_anew(simulator, out, old):
    with pytest.warns(UserWarning, match="leave its tables"):
        new = sweep(simulator, out).runs[0].average_reward
    assert new == sweep(simulator).runs[0].average_reward != old.runs[0].average_reward


@pytest.mark.parametrize("change", CHANGES)
def test_another_environment_gives_new_runs(change, tmp_path):
    before, after = CHANGES[change]
    old = sweep(versioned(before), tmp_path)
    assert sweep(versioned(before), tmp_path).computed == 0
    assert_run_anew(versioned(after), tmp_path, old)


def test_a_registered_class_is_read_at_each_call(tmp_path, monkeypatch):
    simulator = versioned(lambda: gymnasium.make("Coin-v0"))
    old = sweep(simulator, tmp_path)
    assert sweep(simulator, tmp_path).computed == 0
    monkeypatch.setattr(Coin, "prize", 0.5)
    assert_run_anew(simulator, tmp_path, old)


def test_a_registered_limit_counts(tmp_path, monkeypatch):
    old = sweep(versioned(lake), tmp_path)
    monkeypatch.setattr(gymnasium.spec("FrozenLake-v1"), "max_episode_steps", 3)
    assert_run_anew(versioned(lake), tmp_path, old)


@pytest.mark.parametrize("before, after", [(None, None), (1, 2)])
def test_another_version_or_none_gives_new_runs(before, after, tmp_path):
    assert sweep(versioned(lake, before), tmp_path).computed == 1
    with pytest.warns(UserWarning, match="leave its tables"):
        assert sweep(versioned(lake, after), tmp_path).computed == 1


def test_another_process_resumes(tmp_path):
    program = """
import sys
from test_stored_simulators import CHANGES, sweep, versioned
simulators = [versioned(make) for make, _ in CHANGES.values()]
print(*(sweep(one, f"{sys.argv[1]}/{place}").computed for place, one in enumerate(simulators)))
"""
    for seed, computed in (("1", "1"), ("2", "0")):
        printed = subprocess.check_output(
            [sys.executable, "-B", "-W", "error::UserWarning", "-c", program, tmp_path],
            cwd=Path(__file__).parent, encoding="utf-8", env={**os.environ, "PYTHONHASHSEED": seed})
        assert printed.split() == [computed] * len(CHANGES)
