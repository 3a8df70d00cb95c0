"""--vary and --frontier, against closed forms."""

import math

import numpy as np
import pytest

import unichain as uc

# Trying, at a cost of 1, wins with chance p, and a win lasts 2 steps on average. A share x of tries
# gives a share 2px of wins, and x + 2px is at most 1.
TRIES = """mdp
const double p;
module m
  won : bool;
  [try] !won -> p : (won'=true) + 1-p : true;
  [wait] !won -> true;
  [keep] won -> 0.5 : (won'=false) + 0.5 : true;
endmodule
rewards "wins" won : 1; endrewards
rewards "tries" [try] true : 1; endrewards
"""


@pytest.fixture
def tries(tmp_path):
    (tmp_path / "tries.nm").write_text(TRIES)
    return lambda p: uc.Model.load(tmp_path / "tries.nm", reward="wins",
                                   constraints=["tries<=0.5"], constants={"p": p})


def most_wins(p, bound):
    return 2 * p * min(bound, 1 / (1 + 2 * p))


def test_a_constant_is_varied(tries):
    varied = uc.solve(tries(0.3), vary="p=0.1..0.9", points=5).varied
    assert [one.value for one in varied] == [0.1, 0.3, 0.5, 0.7, 0.9]
    for one in varied:
        assert one.optimal_reward == pytest.approx(most_wins(one.value, 0.5), rel=1e-9)
        assert one.constraints[0].value == pytest.approx(min(0.5, 1 / (1 + 2 * one.value)))


def test_a_bound_is_varied_past_what_can_be_met(tries):
    varied = uc.solve(tries(0.25), vary={"tries": [-0.1, "1/3", 0.9]}).varied
    assert [one.feasible for one in varied] == [False, True, True]
    assert varied[0].optimal_reward is None
    assert [one.optimal_reward for one in varied[1:]] == pytest.approx([1 / 6, 1 / 3])


def test_one_policy_breaks_its_bound_as_the_constant_falls(tries):
    # At p = 0.9 the optimum always tries, and so tries in a share 1/(1 + 2p) of the steps.
    for one in uc.solve(tries(0.9), vary="p=0.2,0.4,0.6", policies="optimal").varied:
        assert one.constraints[0].policy_value == pytest.approx(1 / (1 + 2 * one.value))
        assert one.policy_reward == pytest.approx(2 * one.value / (1 + 2 * one.value))
        assert one.policy_met == (one.value > 0.5)


def test_a_whole_parameter_takes_whole_values():
    varied = uc.solve("riverswim", vary="states=6..9").varied
    assert [one.value for one in varied] == [6, 7, 8, 9]
    assert varied[0].optimal_reward == pytest.approx(72900 / 109)


@pytest.mark.parametrize("options, message", [
    ({"vary": "p"}, "NAME=A..B"), ({"vary": "q=1..2"}, '"q" is no bound'),
    ({"vary": "p=0.5,2"}, "p=2"), ({"vary": "p=0.1..x"}, '"x"'),
    ({"vary": "p=0.1..0.2", "points": 1}, "from 2"), ({"points": 3}, "needs")])
def test_a_bad_variation_names_its_cause(tries, options, message):
    with pytest.raises(uc.InputError, match=message):
        uc.solve(tries(0.3), **options)


def test_the_states_that_randomise_are_named(tries):
    assert uc.solve(tries(0.25)).randomised_states == ["won=false"]
    assert uc.solve(tries(0.9)).randomised_states == []


def arms(count):
    """Arm i costs i/count and pays the root of that, so that every arm is a corner."""
    costs = np.linspace(0, 1, count + 1)
    model = uc.Model(np.ones((1, count + 1, 1)), np.sqrt(costs)[None],
                     signals={"cost": costs[None]}, constraints=["cost<=0.5"])
    return model, costs


def test_few_corners_are_all_listed():
    model, costs = arms(30)
    solved = uc.solve(model, frontier="cost")
    assert solved.frontier_is_complete
    assert [one.bound for one in solved.frontier] == pytest.approx(costs, abs=1e-9)


@pytest.mark.parametrize("points", [None, 5, 100])
def test_the_line_through_many_corners_is_within_its_error(points):
    model, costs = arms(2000)
    solved = uc.solve(model, frontier="cost", points=points)
    bounds, optima = np.array([[one.bound, one.optimal_reward] for one in solved.frontier]).T
    assert not solved.frontier_is_complete and len(bounds) <= (points or 40)
    worst = (np.sqrt(costs) - np.interp(costs, bounds, optima)).max()
    assert worst <= solved.frontier_error
    # Even steps would miss the first chord by a quarter of its height.
    assert solved.frontier_error < math.sqrt(1 / (len(bounds) - 1)) / 4 or points == 5


def test_a_curved_frontier_is_within_its_error():
    # With a share x of the second arm, the ratio is 3x / (1 + x), and the cost is x.
    signals = {"pay": [[0, 3]], "cost": [[0, 1]], "time": [[1, 2]]}
    model = uc.Model(np.ones((1, 2, 1)), "pay/time", signals=signals, constraints=["cost<=0.5"])
    solved = uc.solve(model, frontier="cost", points=12)
    bounds, optima = np.array([[one.bound, one.optimal_reward] for one in solved.frontier]).T
    assert solved.frontier_is_curved and optima == pytest.approx(3 * bounds / (1 + bounds))
    x = np.linspace(0, 1, 1001)
    assert np.abs(3 * x / (1 + x) - np.interp(x, bounds, optima)).max() <= solved.frontier_error
