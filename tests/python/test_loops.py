"""Learners that are one loop: in Python, compiled, and as a plug-in.

Numba cannot compile the assertions that pytest makes, so: PYTEST_DONT_REWRITE
"""

import importlib.util
import os
import re
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest

import unichain as uc
from test_learners import SHOP

ROOT = Path(__file__).resolve().parents[2]
HAS_NUMBA = importlib.util.find_spec("numba") is not None
both_ways = pytest.mark.parametrize("compiled", [False, pytest.param(
    True, marks=pytest.mark.skipif(not HAS_NUMBA, reason="it needs Numba"))])
pytestmark = pytest.mark.filterwarnings("error:Numba cannot compile")
ACTION = 0


def plain(loop):
    return uc.loop(loop.function, settings=loop.settings, asks_for=loop.asks_for, compiled=False)


def test_the_manuals_q_learning_is_the_built_in_one_compiled_or_not():
    names = {}
    text = re.search(r"```python\n(.*?)```", (ROOT / "docs/your-learner.md").read_text(), re.S)[1]
    exec(text, names)
    for model in ("riverswim", "garnet", SHOP):
        runs = [uc.learn(model, one, steps=5000, seeds=3).regret.tolist()
                for one in ("optimistic-q", names["q_learning"], plain(names["q_learning"]))]
        assert runs[0] == runs[1] == runs[2]


def draw(run):
    return np.random.randint(run.actions)


def test_every_generator_follows_the_seed_in_any_number_of_threads():
    @uc.loop
    def wander(run):
        while uc.step(run, draw(run) if uc.uniform(run) < 0.5 else 0) >= 0:
            pass

    before = np.random.get_state()[1].tolist()
    runs = [uc.learn("ring", one, steps=2e4, seeds=4, threads=threads).regret.tolist()
            for one in (wander, plain(wander)) for threads in (1, 3)]
    assert runs == [runs[0]] * 4 and len(set(runs[0])) == 4
    assert np.random.get_state()[1].tolist() == before


@both_ways
def test_a_loop_is_told_what_it_asks_for_and_shows_its_estimates(compiled):
    @uc.loop(settings={"share": "sqrt(T)/400"}, asks_for=["slater_margin", "features", "signals"],
             compiled=compiled)
    def informed(run):
        assert abs(run.settings["slater_margin"] - 1 / 3) < 1e-9
        assert run.known_signals[1, 0, 0] == -1 and np.isnan(run.known_signals[0, 0, 2])
        assert run.available[0, 1] and not run.available[0, 2] and uc.features(run, 0)[0] == 1
        for _ in range(run.steps):
            if uc.report_due(run):
                run.policy[0, 0] = 8 * run.settings["share"]
                run.policy[0, 1] = 6
                run.multipliers[0] = 0.75
            uc.step(run, 1)
            assert run.signals[0] == 0 and abs(run.signals[1] - 1 / 3) < 1e-9

    run = uc.learn(SHOP, informed, steps=1e4).runs[0]
    assert run.regret == 5000 and run.last_policy.tolist() == [[0.25, 0.75, 0]]
    assert len(run.trace) > 30 and run.trace[-1].multipliers == pytest.approx([2])


@both_ways
def test_an_error_has_its_line_and_its_cause(compiled):
    @uc.loop(settings={"fault": 0}, compiled=compiled)
    def faulty(run):
        table = np.zeros(3)
        for t in range(run.steps // 2):
            if run.settings["fault"] == 1:
                table[t // 100] = 1
            uc.step(run, 2 if run.settings["fault"] == 2 else 0)

    for fault, message in enumerate(["returned after 500 of its 1000 steps",
                                     r"IndexError.*test_loops.py.*table\[t // 100\]",
                                     "action 2, which is unavailable in state 0.*uc.step"]):
        with pytest.raises(uc.NumericalError, match="(?s)" + message) as caught:
            uc.learn(SHOP, faulty, steps=1000, seeds=3, settings={"fault": fault})
        assert isinstance(caught.value.__cause__, [type(None), IndexError, uc.InputError][fault])


@both_ways
def test_a_loop_that_never_looks_ends_at_the_horizon_and_at_ctrl_c(compiled):
    @uc.loop(compiled=compiled)
    def endless(run):
        while True:
            uc.step(run, 0)

    assert uc.learn(SHOP, endless, steps=100).regret.tolist() == [-150]
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        uc.learn(SHOP, endless, steps=1e13, seeds=4)


def test_a_global_that_has_changed_is_not_taken_from_the_compiled_code(monkeypatch):
    @uc.loop
    def constant(run):
        while uc.step(run, ACTION) >= 0:
            pass

    assert uc.learn(SHOP, constant, steps=100).regret.tolist() == [-150]
    monkeypatch.setitem(globals(), "ACTION", 1)
    assert uc.learn(SHOP, constant, steps=100).regret.tolist() == [50]


@pytest.mark.skipif(not HAS_NUMBA, reason="it needs Numba")
def test_what_numba_cannot_compile_runs_with_a_warning_and_its_arrays_outlive_it():
    kept = []

    @uc.loop
    def keeper(run):
        kept.append(run)
        while uc.step(run, 0) >= 0:
            pass

    with pytest.warns(UserWarning, match="Numba cannot compile keeper"):
        uc.learn(SHOP, keeper, steps=100)
    assert kept[0].signals.tolist() == [1, -1]
    with pytest.raises(Exception):
        uc.step(kept[0], 0)


@both_ways
def test_states_that_cannot_be_listed_have_coordinates_and_features(compiled):
    @uc.loop(asks_for="features", compiled=compiled)
    def looker(run):
        seen = 0.0
        while uc.step(run, np.flatnonzero(run.available[0])[0]) == 0:
            seen = max(seen, run.coordinates.sum())
            assert run.states == 0 and 0 < (uc.features(run, 0) ** 2).sum() < 1 + 1e-9
        assert seen > 0

    assert not uc.learn("large-network", looker, steps=200).failures


@both_ways
def test_the_known_reward_of_a_ratio_follows_the_ratio(compiled):
    # 2 in one unit of time, or 5 in ten.
    model = uc.Model(np.ones((1, 2, 1)), [[2, 5]], signals={"time": [[1, 10]]}, per="time")

    @uc.loop(asks_for="signals", compiled=compiled)
    def myopic(run):
        while uc.step(run, run.known_signals[0, 0].argmax()) >= 0:
            pass

    assert uc.learn(model, myopic, steps=1e5).runs[0].average_reward > 1.9


def test_a_plug_in_runs_from_the_command_line_and_from_python(tmp_path):
    library = tmp_path / "own_loop.so"
    subprocess.run(["gcc", "-std=c11", "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC",
                    "-I", ROOT / "algorithm/include", ROOT / "examples/own_loop.c", "-o", library],
                   check=True)
    result = uc.learn(SHOP, library, steps=1e6, seeds=2)
    # The optimum works a quarter of the time.
    assert result.runs[0].averaged_policy[0] == pytest.approx([0.25, 0.75, 0], abs=0.02)
    assert result.settings.step == pytest.approx(0.01)
    done = subprocess.run([os.environ["UNICHAIN"], "learn", "ring", "--learner", "own_loop.so",
                           "--steps", "1000"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "own_loop" in done.stdout
    with pytest.raises(uc.InputError, match="missing.so"):
        uc.learn(SHOP, tmp_path / "missing.so", steps=10)
