"""solve against an independent LP. UNICHAIN_TEST_MODELS asks for a longer run."""

import json
import os
import random
import warnings
from fractions import Fraction

import pytest

import rational_lp
import unichain as uc
from random_models import random_model, with_copies

COUNT = int(os.environ.get("UNICHAIN_TEST_MODELS", 400))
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
