"""Models from data as people hold it. Expected values are closed forms."""

import pickle

import numpy as np
import pytest
import scipy.sparse

import unichain as uc

BY_ACTION = np.array([[[.9, .1], [.5, .5]], [[.2, .8], [.1, .9]]])
R = np.array([[1, 0], [4, 1]])
#: The second action in state 0 and the first in state 1, which then has 8/13 of the time.
OPTIMUM = 32 / 13


def optimum(model, **options):
    return uc.solve(model, **options).optimal_reward


def test_a_layout_is_named_wherever_it_is_ambiguous():
    for given in ((list(BY_ACTION), R), (np.full((2, 2, 2), .5), BY_ACTION)):
        with pytest.raises(uc.InputError, match="layout of .* is ambiguous"):
            uc.Model(*given)
    assert optimum(uc.Model(BY_ACTION, R, layout="sas")) == pytest.approx(20 / 7)
    assert optimum(uc.Model(BY_ACTION, R, layout="ass")) == pytest.approx(OPTIMUM)
    three = uc.Model(BY_ACTION[[0, 1, 1]], R[:, [0, 1, 1]])
    assert three.shape == (2, 3) and optimum(three) == pytest.approx(OPTIMUM)


def test_rewards_by_state_or_by_transition():
    assert optimum(uc.Model(BY_ACTION, [0, 1], layout="ass")) == pytest.approx(8 / 9)
    arriving = np.broadcast_to([0, 1], (2, 2, 2))
    assert optimum(uc.Model(BY_ACTION, arriving, layout="ass")) == pytest.approx(8 / 9)
    assert optimum(uc.Model(BY_ACTION[0], [[0, 6], [0, 0]])) == pytest.approx(.5)


def test_quantecons_pairs():
    rows = BY_ACTION[[1, 0, 0], [0, 0, 1]]
    for matrix in (rows, scipy.sparse.csr_matrix(rows)):
        model = uc.Model.from_pairs([0, 0, 1], [1, 0, 0], matrix, [0, 1, 4])
        assert optimum(model) == pytest.approx(OPTIMUM)


def test_a_bare_matrix_is_a_chain():
    assert uc.analyze(BY_ACTION[0]).stationary == pytest.approx([5 / 6, 1 / 6])
    generator = uc.Model([[-2, 2], [6, -6]], [1, 0], rates=True)
    assert uc.analyze(generator).average_reward == .75


def machine(state, action):
    age, = state
    if action == "replace":
        yield 1, (0,), {"reward": -1, "time": 1}
    elif age < 2:
        yield .5, (age + 1,), {"reward": 4 - 3 * age, "time": 2}
        yield .5, state, {"reward": 4 - 3 * age, "time": 2}


def test_a_step_function_with_tuple_states():
    """Replacing at age 1 earns 2·4 − 1 in 2·2 + 1 units of time, and in 3 steps."""
    model = uc.Model.from_step(machine, (0,), ["run", "replace"], "reward/time")
    assert list(model.states) == ["(0,)", "(1,)", "(2,)"] and model.actions == ["run", "replace"]
    assert model.to_dict()["coordinates"] == [[0], [1], [2]]
    copy = uc.solve(pickle.loads(pickle.dumps(model)))
    assert (copy.objective, copy.optimal_reward) == ("reward/time", pytest.approx(7 / 5))
    plain = uc.Model.from_step(machine, (0,), lambda state: ["run", "replace"])
    assert optimum(plain) == pytest.approx(7 / 3)
    assert optimum(plain, per="time") == pytest.approx(7 / 5)
    assert optimum(plain, discount=0) == 4


@pytest.mark.parametrize("make, cause", [
    (lambda: uc.Model([[1], [.5, .5]]), "no rectangular array"),
    (lambda: uc.Model(BY_ACTION[0], [1, 2, 3]), r"reward has shape \(3,\)"),
    (lambda: uc.Model(BY_ACTION[0] * .95), "normalize=True"),
    (lambda: uc.Model(BY_ACTION[0].T), "transposed"),
    (lambda: uc.Model(BY_ACTION[0] * 3), "rates=True"),
    (lambda: uc.Model(BY_ACTION[0], states="abc"), "3 names for 2 states"),
    (lambda: uc.Model.from_step(lambda s, a: [(1, [s])], 0), "hashable"),
    (lambda: uc.Model.from_step(lambda s, a: [(1, s + 1)], 0, max_states=9), "over 9 states"),
    (lambda: uc.Model(np.eye(1), signals={"profit": [3]}), "reward='profit'"),
    (lambda: uc.Model([[-2, 2], [6, -6]], [[0, 4], [0, 0]], rates=True), "per_event='reward'"),
    (lambda: uc.Model.from_step(queue, 0, reward="held", rates=True), "per_event='served'"),
    (lambda: uc.Model.from_step(lambda s, a: [(1, 1, 2)][s:], 0, rates=True), "nothing in state 1"),
    (lambda: uc.Model.from_pairs([0, 0], [0, 0], np.eye(2), [0, 0]), "listed twice")])
def test_errors_are_ours_and_in_pythons_terms(make, cause):
    with pytest.raises(uc.InputError, match=cause):
        make()


def test_matrices_for_each_action_in_any_container():
    dense, sparse = np.empty((2, 2), dtype=object)
    for action, matrix in enumerate(BY_ACTION):
        dense[action], sparse[action] = matrix, scipy.sparse.csr_matrix(matrix)
    for given in (dense, sparse, scipy.sparse.vstack(list(sparse)), dict(zip("ab", BY_ACTION))):
        assert optimum(uc.Model(given, R, layout="ass")) == pytest.approx(OPTIMUM)


def test_a_state_without_rates_is_absorbing():
    generator = np.array([[-3, 2, 1], [0, 0, 0], [0, 0, 0]])
    for given in (generator, scipy.sparse.csr_matrix(generator)):
        assert optimum(uc.Model(given, [0, 1, 0], rates=True)) == pytest.approx(2 / 3)
    pairs = uc.Model.from_pairs([0, 1, 2], [0, 1, 0], generator, [0, -1, 0], rates=True)
    assert optimum(pairs) == pytest.approx(-2 / 3)


def queue(length, action):
    """Its stationary law is (4, 2, 1)/7."""
    yield length < 2, length + 1, {"held": length}
    yield 2 * (length > 0), length - 1, {"held": length, "served": 1}


def test_signals_in_continuous_time():
    for reward, value in (("held", 4 / 7), ("served", 6 / 7)):
        model = uc.Model.from_step(queue, 0, reward=reward, rates=True, per_event="served")
        assert optimum(model) == pytest.approx(value)
    for paid in ([[0, 4], [0, 0]], [4, 0]):
        flips = uc.Model([[-2, 2], [6, -6]], paid, rates=True, per_event="reward")
        assert optimum(flips) == pytest.approx(.75 * 2 * 4)
    assert optimum(uc.Model.from_step(lambda s, a: [(1 - s, 1, 3 * s)], 0, rates=True)) == 3


@pytest.mark.parametrize("model", [
    uc.Model(BY_ACTION[0]), pickle.loads(pickle.dumps(uc.Model(BY_ACTION[0]))), BY_ACTION[0],
    uc.Model.from_step(lambda s, a: zip(BY_ACTION[0, s], (0, 1), [{"profit": 1}] * 2), 0)])
def test_a_model_without_a_reward_is_only_analyzed(model):
    assert uc.analyze(model).stationary == pytest.approx([5 / 6, 1 / 6])
    for call in (lambda: uc.solve(model), lambda: uc.learn(model, steps=10),
                 lambda: uc.forecast(model, steps=10), lambda: uc.analyze(model, "optimal"),
                 lambda: uc.sweep({"models": [{"model": model}], "steps": 10})):
        with pytest.raises(uc.InputError, match="no objective"):
            call()


def test_a_sweep_takes_an_object_wherever_it_takes_a_name():
    model = uc.Model(BY_ACTION, R, layout="ass")
    found = uc.sweep({"models": ["ring", {"model": model, "label": "mine"}, model],
                      "learners": ["uniform"], "steps": 100, "seeds": 1})
    assert {run.model for run in found.runs} == {"ring", "mine", "model"}


def test_a_learned_policy_keeps_its_names(tmp_path):
    model = uc.Model(BY_ACTION, R, layout="ass", states="xy", actions="ab")
    path = uc.learn(model, "pdnac-warm", steps=100).policy().save(tmp_path / "policy.json")
    policy = pickle.loads(pickle.dumps(uc.LearnedPolicy.load(path)))
    assert (policy.states, policy.actions) == (["x", "y"], ["a", "b"])
