import json
import os
import pickle
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse

import unichain as uc

P = np.array([[[1, 0], [0, 1]], [[0.5, 0.5], [0, 0]]])
REWARD = [[0, 0], [1, 0]]


def pump(transitions=P, bound=0.2):
    return uc.Model(transitions, REWARD, [uc.Constraint("power", [[0, 1], [0, 0]], at_most=bound)],
                    layout=None if scipy.sparse.issparse(transitions[0]) else "sas")


def test_exact_answers_are_fractions_and_minus_infinity_forbids_an_action():
    assert uc.solve(pump(), exact=True).optimal_reward_exact == "2/5"
    assert uc.analyze(pump(), "optimal", exact=True).stationary_exact == ["3/5", "2/5"]
    forbidden = uc.Model(np.ones((1, 2, 1)), [[-np.inf, -3]])
    assert uc.solve(forbidden).optimal_reward == -3


def test_a_policy_for_one_trajectory_is_within_the_chosen_gap():
    """Staying earns 1 in the first room and meets the bound in the second. Moving does neither."""
    rooms = uc.Model(np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]]]), [[1, 0], [0, 0]],
                     [uc.Constraint("rest", [[0, 0], [1, 0]], at_least=.5)], layout="sas")
    near = uc.analyze(rooms, uc.solve(rooms, within=.01).near_optimum.policy)
    assert near.recurrent_classes == 1 and near.constraints[0].met
    assert .49 <= near.average_reward < .5


class Idle(uc.Learner):
    settings = {"action": 0}
    version = 1

    def act(self, state, actions):
        return actions[int(self.context.settings["action"]) % len(actions)]


@pytest.mark.parametrize("transitions", [
    P, np.asfortranarray(P), P.tolist(), scipy.sparse.csr_matrix(P.reshape(4, 2)),
    [scipy.sparse.csc_matrix(P[:, action]) for action in range(2)]])
def test_every_form_of_the_pump_has_its_optimum(transitions):
    result = uc.solve(pickle.loads(pickle.dumps(pump(transitions))))
    assert result.optimal_reward == pytest.approx(0.4)
    assert result.constraints[0].multiplier == pytest.approx(2)
    assert result.policy == pytest.approx(np.array([[2 / 3, 1 / 3], [1, 0]]))
    assert uc.analyze(pump(), result.policy).stationary == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize("seed", range(20))
def test_random_models_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(1, 8, 2)
    kernel = rng.dirichlet(np.ones(states), (states, actions))
    reward, cost = rng.random((2, states, actions))
    bound = cost.min(axis=1).max() + 0.01
    flow = np.repeat(np.eye(states), actions, axis=1) - kernel.reshape(-1, states).T
    peer = scipy.optimize.linprog(reward.ravel(), [cost.ravel()], [bound],
                                  [*flow, np.ones(reward.size)], [0] * states + [1])
    model = uc.Model(kernel, reward, [uc.Constraint("cost", cost, at_most=bound)], minimize=True,
                     layout="sas")
    assert uc.solve(model).optimal_reward == pytest.approx(peer.fun, abs=1e-7)


def test_errors_are_ordinary_exceptions():
    with pytest.raises(ValueError, match="state 1.*0.8"):
        pump(P * np.array([1, 0.8])[:, None, None])
    with pytest.raises(ValueError, match="shape"):
        pump(P[:1])
    with pytest.raises(uc.InfeasibleError, match="power"):
        uc.solve(pump(bound=-1))
    with pytest.raises(uc.InputError, match="steps"):
        uc.learn("ring", steps=-1)
    with pytest.raises(uc.NumericalError, match="critic_step"):
        uc.learn("ring", steps=1e4, settings={"critic_step": 1e6})


def test_the_command_line_gives_the_same_numbers():
    command = [os.environ["UNICHAIN"], "learn", "queue", "--steps=1e5", "--seeds=3", "--json"]
    runs = json.loads(subprocess.check_output(command))["runs"]
    result = uc.learn(uc.Model.load("queue"), steps=1e5, seeds=3)
    assert result.regret.tolist() == [run["regret"] for run in runs]
    assert result.violation.tolist() == [run["violation"] for run in runs]
    assert result.pseudo_regret.tolist() == [run["pseudo_regret"] for run in runs]
    assert result.pseudo_violation.shape == (3, 2)


def test_a_python_learner_gets_the_same_accounting():
    result = uc.learn(pump(), Idle, steps=1000, seeds=2)
    assert result.regret == pytest.approx([400, 400])
    assert result.violation.ravel() == pytest.approx([-200, -200])
    assert result.peak == pytest.approx([400, 400])
    assert result.pseudo_regret is None


def test_a_python_learners_error_is_reported():
    class Broken(uc.Learner):
        def act(self, state, actions):
            raise KeyError("lost")

    with pytest.raises(uc.NumericalError, match="KeyError.*lost"):
        uc.learn("ring", Broken, steps=10)


def test_a_sweep_resumes_and_notices_an_edited_learner(tmp_path):
    grid = {"models": ["ring", pump()], "steps": np.array([100, 1000]), "seeds": 2,
            "learners": ["uniform", {"name": Idle, "set": {"action": [0, 1]}}]}
    assert uc.sweep(grid, out=tmp_path).computed == 24
    assert uc.sweep(grid, out=tmp_path).computed == 0
    assert Path(uc.plot(tmp_path, models="ring").figures[0]).read_bytes().startswith(b"%PDF")
    grid["learners"][1]["name"] = type("Idle", (Idle,), {"act": lambda self, state, actions: 0})
    with pytest.warns(UserWarning, match="other settings"):
        assert uc.sweep(grid, out=tmp_path).computed == 16


def test_a_python_conjecture_is_searched():
    def without_c_hit(subject):
        yield uc.Bound(np.ptp(subject.value()), subject.span() * subject.c_tar)

    def with_c_hit(subject):
        yield uc.Bound(np.ptp(subject.value()), subject.span() * (subject.c_tar + subject.c_hit))

    def never(subject):
        yield uc.Hypothesis("pigs fly", False)

    found = uc.check(only=[without_c_hit, with_c_hit], search=True, settings={"tries": 500})
    assert [one.verdict for one in found.checks] == ["refuted", "holds"]
    assert uc.check("ring", only=never).checks[0].verdict == "not-applicable"


@pytest.mark.parametrize("learner", ["pdnac-bi", Idle])
def test_ctrl_c_from_another_thread_stops_a_run_of_days(learner):
    # A job started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        uc.learn("ring", learner, steps=1e13, seeds=2)
