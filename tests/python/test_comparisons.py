"""`tune`, `probe`, and the statistics that compare learners."""

import json
import os
import subprocess
import time

import numpy as np
import pytest
from scipy import stats

import unichain as uc

BANDIT = uc.Model(np.ones((1, 2, 1)), [[1, 0]])
GRID = {"models": ["riverswim"], "learners": ["explorer", "optimistic-q", "uniform"],
        "steps": [1e3, 1e4], "seeds": 4}


@uc.loop(settings={"knob": "1000/T"})
def dial(run):
    """Its regret is least where the setting is 200 times its default."""
    slip = abs(np.log(run.settings["knob"] * run.steps / 2e5)) / 20
    while uc.step(run, int(uc.uniform(run) < slip)) >= 0:
        pass


def test_tune_widens_its_range_to_one_formula_for_all_horizons():
    result = uc.tune({"models": BANDIT, "learners": dial, "steps": [500, 2000]}, tuning_seeds=2)
    factor, formula = result.learners[0].settings.knob.split("*", 1)
    assert 100 < float(factor) < 400 and formula == "(1000/T)"
    assert result.searched[0].widened and "widened" in result.methods
    assert len(result.test_seeds) == 32


def test_tune_is_even_handed_and_reports_only_fresh_seeds(tmp_path):
    result = uc.tune({**GRID, "seeds": [0, 1, 2, 1_000_003]}, trials=6, out=tmp_path)
    assert [len(one.trials) for one in result.learners] == [6, 6, 0]
    assert not set(result.tuning_seeds) & set(result.test_seeds)
    assert {run.seed for run in result.runs} == {0, 1, 2, 1_000_003} == set(
        uc.load(tmp_path)["runs"]["seed"])
    chosen = result.learners[0]
    again = uc.learn("riverswim", chosen.name, settings=chosen.settings, steps=1e4, seeds=3)
    assert again.regret.tolist() == [
        run.regret for run in result.runs if (run.learner, run.steps) == ("explorer", 1e4)][:3]
    assert "6 trials each" in (tmp_path / "methods.tex").read_text()


def test_tune_leaves_alone_what_is_set_and_names_what_it_cannot_search():
    def tuned(**entry):
        grid = {**GRID, "learners": {"name": "explorer", **entry}, "steps": 100}
        return [row.setting for row in uc.tune(grid, trials=2).searched]

    assert tuned(set={"hope": 3}) == ["bonus", "horizon"]
    assert tuned(tune={"hope": [1, 100]}) == ["hope"] and tuned(tune=[]) == []
    with pytest.raises(uc.InputError, match='cannot tune "dual_step"'):
        tuned(tune="dual_step")


def test_a_killed_tune_resumes_with_the_same_result(tmp_path):
    (tmp_path / "grid.json").write_text(json.dumps({"format": "sweep/1", **GRID, "steps": 1e5}))
    command = [os.environ["UNICHAIN"], "tune", tmp_path / "grid.json", "--trials", "8", "--json"]
    with subprocess.Popen([*command, "--out", tmp_path / "killed"]) as process:
        while process.poll() is None and len([*tmp_path.glob("killed/tuning/*.score")]) < 2:
            time.sleep(0.002)
        process.kill()
    scored = {path: path.stat().st_mtime_ns for path in tmp_path.glob("killed/tuning/*.score")}
    resumed, whole = (json.loads(subprocess.check_output([*command, "--out", tmp_path / name]))
                      for name in ("killed", "whole"))
    assert resumed["learners"] == whole["learners"] and resumed["summaries"] == whole["summaries"]
    assert len(scored) >= 2 and scored == {path: path.stat().st_mtime_ns for path in scored}


def test_a_trial_that_fails_loses_and_is_named():
    @uc.loop(settings={"knob": 1})
    def brittle(run):
        if run.settings["knob"] >= 2:
            raise OverflowError
        while uc.step(run, int(uc.uniform(run) * run.settings["knob"] < 0.1)) >= 0:
            pass

    with pytest.warns(UserWarning, match="some trials failed"):
        result = uc.tune({"models": BANDIT, "learners": brittle, "steps": 500}, trials=16)
    assert 1 <= float(result.learners[0].settings.knob) < 2


@uc.loop(settings={"explore": 0.1, "sign": 1})
def lagrangian(run):
    q, gain, price, state = np.zeros((run.states, run.actions)), 0.0, 0.0, run.start
    while True:
        explores = uc.uniform(run) < run.settings["explore"]
        action = int(uc.uniform(run) * run.actions) if explores else q[state].argmax()
        following = uc.step(run, action)
        if following < 0:
            return
        margin = run.signals[1:].sum()
        error = run.signals[0] + price * margin - gain + q[following].max() - q[state, action]
        q[state, action] += 0.1 * error
        gain += 0.01 * error
        price = min(max(price - run.settings["sign"] * 0.01 * margin, 0.0), 10.0)
        state = following


@pytest.mark.parametrize("settings, constraints", [({"explore": 0}, 0), ({"sign": -1}, None)])
def test_probe_finds_the_linear_excess_of_a_planted_fault(settings, constraints, tmp_path):
    found = uc.probe(lagrangian, settings=settings, constraints=constraints, steps=1e4, tries=150,
                     seconds=1e4, out=tmp_path)
    assert found.confirmed and found.model.shape[0] <= 4
    assert [one.steps for one in found.summaries[:3]] == [100, 1000, 10000]
    later = uc.learn(found.file, lagrangian, settings=settings, steps=1e5, seeds=4, seed=77)
    assert later.summary.scaled_excess.value / 1e5 > 0.3
    assert ("constraints" in found.model.to_dict()) == ("sign" in settings)


def test_probe_finds_nothing_against_the_optimal_policy():
    assert not uc.probe("optimal", constraints=0, steps=1e4, tries=40).confirmed


def scaled_ring(reward, cost):
    document = uc.Model.load("ring").to_dict()
    rows = np.array(document["transitions"])
    P = np.zeros((document["states"], document["actions"], document["states"]))
    np.add.at(P, tuple(rows[:, :3].T.astype(int)), rows[:, 3])
    bound = document["constraints"][0]
    return uc.Model(P, reward * np.array(document["reward"]), [uc.Constraint(
        "safety", cost * np.array(bound["values"]), at_least=cost * bound["at_least"])])


def test_no_exponent_rank_or_p_value_depends_on_units():
    def figures(*units):
        result = uc.sweep({"models": scaled_ring(*units), "steps": [1e3, 1e4, 1e5], "seeds": 4,
                           "learners": ["uniform", "pdnac-bi", "pdnac-warm", "triple-qa"]})
        return ([one.exponent and one.exponent.value for one in result.exponents],
                [one.scaled_excess.value for one in result.summaries],
                [one.p_value for one in result.differences])

    for own, other, third in zip(figures(1, 1), figures(100, 1), figures(1, 100)):
        assert own == pytest.approx(other, rel=1e-6) and own == pytest.approx(third, rel=1e-6)


def test_a_difference_has_scipys_p_value_with_the_allowance_and_holms_factor(tmp_path):
    result = uc.sweep({**GRID, "steps": 1e4, "seeds": 8}, out=tmp_path)
    regrets = {name: np.array([run.regret for run in result.runs if run.learner == name])
               for name in GRID["learners"]}
    raw = [2 * stats.t.sf(abs(stats.ttest_rel(
        regrets[one.learner], regrets[one.baseline]).statistic) / 1.46, 7)
        for one in result.differences]
    assert min(one.regret.p_value for one in result.differences) == pytest.approx(3 * min(raw))
    assert np.nanmin(uc.load(tmp_path)["differences"]["p_value"]) == pytest.approx(3 * min(raw))
    shares = {one.learner: one.failed_share for one in result.summaries}
    assert shares["uniform"] == 1 and shares["explorer"] == 0


@pytest.mark.parametrize("model", ["ring", "riverswim"])
def test_the_intervals_of_real_runs_cover_the_mean_of_all_seeds(model):
    def summary(seeds, seed):
        return uc.learn(model, "pdnac-warm", steps=5e3, seeds=seeds, seed=seed).summary

    truth, repeats = summary(800, 0), [summary(4, 4 * repeat) for repeat in range(200)]
    for key in ("regret", "scaled_excess", "peak"):
        assert np.mean([one[key].low <= truth[key].value <= one[key].high
                        for one in repeats]) >= 0.92


@pytest.mark.filterwarnings("ignore:.*penalt")
@pytest.mark.parametrize("penalties", [[-1e3], [-1e4] * 7, [-10, -100, -1e3, -1e4, -1e12]])
def test_no_number_of_penalties_in_a_reward_or_a_cost_hides_the_rest(penalties):
    P = np.ones((1, 2 + len(penalties), 1))
    cost = uc.Constraint("cost", [[1, 0, *(-one for one in penalties)]], at_most=0.5)
    for model, best in [(uc.Model(P, [[0.5, 1, *penalties]]), [0, 1]),
                        (uc.Model(P, [[1] + [0] * (P.shape[1] - 1)], [cost]), [0.5, 0.5])]:
        result = uc.learn(model, "explorer", steps=1e5)
        assert result.runs[0].averaged_policy[0, :2] == pytest.approx(best, abs=0.02)


@pytest.mark.filterwarnings("ignore:.*penalt")
@pytest.mark.parametrize("risk, action", [(1e-3, 0), (1e-8, 1)])
def test_a_rare_penalty_is_not_capped_into_a_bargain(risk, action):
    P = np.array([[[1, 0], [1 - risk, risk]], [[1, 0], [1, 0]]])
    model = uc.Model(P, [[0.5, 1], [-1e6, -1e6]], layout="sas")
    maps = uc.learn(model, "explorer", steps=10).settings.signal_maps
    shown = uc.Model(P, [[0.5, 1], [maps[0].offset] * 2], layout="sas")
    assert uc.solve(shown).policy[0, action] == 1
