"""solve against an independent LP. UNICHAIN_TEST_MODELS asks for a longer run."""

import gzip
import json
import os
import random
import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

import rational_lp
import unichain as uc
from random_models import random_model, with_copies

COUNT = int(os.environ.get("UNICHAIN_TEST_MODELS", 400))
HARD_MODELS = Path(__file__).resolve().parents[1] / "data/solver"
REFUSALS = {"the ratio is unbounded": rational_lp.UNBOUNDED,
            "no policy attains": rational_lp.UNATTAINED}


def answer(model, folder, **options):
    path = folder / "model.json"
    path.write_text(json.dumps(model, default=str))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return uc.solve(path, **options)
    except uc.InfeasibleError:
        return rational_lp.INFEASIBLE
    except uc.InputError as error:
        return next((word for text, word in REFUSALS.items() if text in str(error)), str(error))


def expect_right(found, right):
    if isinstance(found, str) or isinstance(right, str):
        assert found == right
        return
    low, high = map(Fraction, found.optimum_interval)
    assert low <= right <= high
    assert low <= found.optimal_reward <= high
    assert high - low <= abs(right) / 10**9
    assert not any(one.possible_miss for one in found.constraints)


@pytest.mark.parametrize("first", range(0, COUNT, 100))
def test_small_models(first, tmp_path):
    for seed in range(first, first + 100):
        print("seed", seed)
        model = random_model(random.Random(seed))
        right = rational_lp.optimum(model)
        expect_right(answer(model, tmp_path, method=["auto", "lp"][seed % 2]), right)
        if seed % 5 == 0 and not isinstance(right, str):
            assert Fraction(answer(model, tmp_path, exact=True).optimal_reward_exact) == right


@pytest.mark.parametrize("seed", range(COUNT // 20))
def test_models_of_over_250_states(seed, tmp_path):
    rng = random.Random(seed)
    model = random_model(rng)
    large = with_copies(rng, model, 260 // model["states"] + 1)
    expect_right(answer(large, tmp_path), rational_lp.optimum(model))


def highs_optimum(model):
    """The unichain LP, after Charnes and Cooper where all signals have one denominator."""
    states, actions = model["states"], model["actions"]
    flow = np.zeros((states, states * actions))
    for state, action, following, chance in model["transitions"]:
        flow[state, state * actions + action] += chance
        flow[following, state * actions + action] -= chance
    total = np.ravel(model["per"]["values"]) if "per" in model else np.ones(states * actions)
    found = linprog(-np.ravel(model["reward"]),
                    [np.ravel(c["values"]) for c in model["constraints"]],
                    [c["at_most"] for c in model["constraints"]],
                    np.vstack([flow, total]), np.r_[np.zeros(states), 1])
    return -found.fun if found.success else rational_lp.INFEASIBLE


@pytest.mark.parametrize("name", ["episodic_grid", "resets", "slipping_ring"])
def test_slippery_models_need_no_fractions(name, tmp_path):
    model = json.loads(gzip.decompress((HARD_MODELS / f"{name}.json.gz").read_bytes()))
    found, right = answer(model, tmp_path), highs_optimum(model)
    if right == rational_lp.INFEASIBLE:
        assert found == right
    else:
        assert found.optimal_reward == pytest.approx(right, rel=1e-5)
        assert "rationals" not in found.method


@pytest.mark.parametrize("up", [Fraction(2, 5), Fraction(1, 2)])
def test_gamblers_ruin_is_checked_to_its_own_size(up, tmp_path):
    last = 1200
    moves = [[end, 0, end, 1] for end in (0, last)]
    for state in range(1, last):
        moves += [[state, 0, state + 1, up], [state, 0, state - 1, 1 - up]]
    found = answer({"format": "cmdp/1", "states": last + 1, "actions": 1, "transitions": moves,
                    "initial": [int(state == last // 2) for state in range(last + 1)],
                    "reward": [[0]] * last + [[1]]}, tmp_path)
    expect_right(found, 1 / (1 + ((1 - up) / up) ** (last // 2)))
    assert "digits" not in found.method and "rationals" not in found.method


def lake(side, slip, rng):
    """A move slips to either side. The far corner pays, and it and the holes absorb."""
    last, moves = side * side - 1, []
    for state in range(last + 1):
        row, column = divmod(state, side)
        across = [state - (column > 0), state + (column < side - 1)]
        along = [state - side * (row > 0), state + side * (row < side - 1)]
        if state == last or (state > 0 and rng.random() < 0.15):
            moves.append([state, 0, state, 1])
            continue
        for action, aim in enumerate(across + along):
            moves.append([state, action, aim, 1 - slip])
            moves += [[state, action, to, slip / 2] for to in (along if action < 2 else across)]
    return {"format": "cmdp/1", "states": last + 1, "actions": 4, "transitions": moves,
            "reward": [[0] * 4] * last + [[1] * 4]}


@pytest.mark.parametrize("side, seed", [(20, 1), (30, 0)])
def test_a_lake_where_a_policy_can_linger_is_checked_in_doubles(side, seed, tmp_path):
    model = lake(side, Fraction(1, 50), random.Random(seed))
    found = answer(model, tmp_path)
    assert "digits" not in found.method and "rationals" not in found.method
    expect_right(found, Fraction(answer(model, tmp_path, exact=True).optimal_reward_exact))
