import math

import numpy as np
import pytest

import unichain as uc


def test_a_policy_that_never_moves_has_its_own_regret(tmp_path):
    # The uniform policy on `interior` earns 1/4 against 0.37, and has a margin of 0.12.
    result = uc.forecast("interior", steps=[1e30, 1e4], settings={"alpha": 0}, out=tmp_path)
    short, long = result.horizons
    assert long.regret == pytest.approx(0.12e30, rel=1e-6)
    assert long.violation == pytest.approx([-0.12e30], rel=1e-6)
    assert long.runs is None and not long.unstable
    assert short.runs.regret == pytest.approx(short.regret, abs=2 * short.runs.error)
    assert any("forecast-peak" in figure for figure in uc.plot(tmp_path).figures)


def test_an_unstable_loop_is_named_and_has_no_numbers():
    with pytest.warns(UserWarning, match="critic is unstable"):
        horizon, = uc.forecast("interior", steps=1e6, settings={"critic_step": 20}).horizons
    assert horizon.unstable and horizon.regret is None


@pytest.mark.parametrize("steps", [0, 1.5, 1e31, [], float("nan")])
def test_a_wrong_horizon_is_refused(steps):
    with pytest.raises(uc.InputError):
        uc.forecast("interior", steps=steps)


PAPER = {"schedule": "paper", "policy": "reduced", "theta_bound": 3}


def gaps_along_exact_steps(settings, count, merged=1):
    """J* − J_r on `interior` in each epoch. It is also the margin, which is scaled by 0.74."""
    theta, multiplier, gaps = 0, 0, []
    for _ in range(count):
        gaps.append(0.32 - 0.4 / (1 + math.exp(-theta)))
        rise = merged * settings.primal_step * 0.8 * (1 - multiplier / 0.74)
        theta = min(max(theta + rise, -3), 3)
        # Merged epochs take the new θ, which keeps the cycle from widening.
        margin = gaps[-1] if merged == 1 else 0.32 - 0.4 / (1 + math.exp(-theta))
        multiplier = max(0, multiplier - merged * settings.dual_step * margin / 0.74)
    return np.array(gaps)


def mean_peak(gaps, lengths, steps):
    """Of runs that spend those lengths at those gaps, and are cut after `steps`."""
    ends = np.minimum(lengths.cumsum(axis=1), steps)
    assert (ends[:, -1] == steps).all()
    regret = (gaps * np.diff(ends, prepend=0)).cumsum(axis=1)
    return np.maximum(regret, -regret / 0.74).max(axis=1).clip(0).mean()


def test_the_peak_is_that_of_epochs_with_their_true_lengths():
    horizon = uc.forecast("interior", steps=1e10, settings=PAPER).horizons[0]
    settings, epochs = horizon.settings, round(3e10 / horizon.epoch_length)
    chances = 0.5 ** np.r_[1:34, 33]
    counts = np.random.default_rng(0).multinomial(2 * int(settings.inner_steps), chances,
                                                  (400, epochs))
    lengths = settings.burn_in + counts @ np.r_[2.0 ** np.r_[1:34], 1]
    peak = mean_peak(gaps_along_exact_steps(settings, epochs), lengths, 1e10)
    assert abs(horizon.peak - peak) <= horizon.errors.peak + peak / 10


def test_a_few_long_batches_make_the_peak_of_a_long_run():
    horizon = uc.forecast("interior", steps=1e16, settings=PAPER).horizons[0]
    rng, levels, kept = np.random.default_rng(0), 53, 8
    cycle = gaps_along_exact_steps(horizon.settings, 40_000, 0.02 / horizon.settings.dual_step)
    # The shorter levels pass the time between two long batches, and their gaps cancel.
    rates = 0.5 ** np.r_[levels - kept + 1:levels + 1] / (levels - kept)
    shape = (4000, 60)
    lengths = np.stack([rng.exponential(1 / rates.sum(), shape),
                        rng.choice(1 / rates / (levels - kept), shape, p=rates / rates.sum())], 2)
    gaps = np.stack([np.zeros(shape), rng.choice(cycle[10_000:], shape)], 2)
    peak = mean_peak(gaps.reshape(4000, -1), lengths.reshape(4000, -1), 1e16)
    assert abs(horizon.peak - peak) <= horizon.errors.peak + peak / 10
    assert horizon.smoothed_peak < peak / 30


@pytest.mark.filterwarnings("ignore")
def test_no_headline_rests_on_an_unstable_horizon(tmp_path):
    result = uc.forecast("interior", steps=[1e12, 1e14, 1e16], seeds=0, out=tmp_path,
                         settings={**PAPER, "inner_constant": 7000})
    assert result.horizons[-1].unstable and result.horizons[-1].peak
    uc.plot(tmp_path)
    assert "at T = 1e+16)" not in (tmp_path / "index.html").read_text("utf-8")


def test_a_value_that_its_error_could_hide_has_no_exponent():
    # With no step, and the first policy as the optimum, all that is left of the sums is noise.
    even = uc.Model(np.ones((1, 2, 1)), reward=[[1, 1]], layout="sas")
    last = uc.forecast(even, steps=[1e6, 1e12], settings={"alpha": 0}).horizons[-1]
    assert last.peak <= last.errors.peak and last.exponent is None


def test_learn_says_when_its_schedule_is_not_the_theorems():
    def remark(**settings):
        return uc.learn("interior", steps=10, settings=settings).remark

    assert "not Theorem 9's" in remark()
    assert remark(schedule="paper", inner_constant=100) is None
    assert "c_gamma" in remark(schedule="paper", c_gamma=0.16)
