"""Both checkers, on certificates that solve wrote and on altered ones."""

import json
import os
import pickle
import random
import subprocess
import sys
import warnings
from fractions import Fraction
from pathlib import Path

import pytest

import rational_lp
import unichain as uc
from random_models import random_model

ROOT = Path(__file__).resolve().parents[2]
HAIR = Fraction(1, 10**30)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unichain(*arguments):
    return subprocess.run([os.environ["UNICHAIN"], *arguments], capture_output=True, text=True)


def statuses(certificate=None):
    if certificate is not None:
        Path("proof.json").write_text(json.dumps(certificate))
    referee = subprocess.run([sys.executable, "-I", "-S", ROOT / "verify/check_certificate.py",
                              "proof.json"], capture_output=True, text=True)
    assert "Traceback" not in referee.stderr
    return {unichain("verify", "proof.json").returncode, referee.returncode}


def certificate_of(*arguments):
    unichain("solve", *arguments, "--certificate", "proof.json")
    return json.loads(Path("proof.json").read_text())


def shift(owner, key, by):
    owner[key] = str(Fraction(owner[key]) + by)


@pytest.mark.parametrize("seed", range(25))
def test_a_certificate_of_any_criterion_holds_the_independent_optimum(seed):
    model = random_model(random.Random(seed))
    right = rational_lp.optimum(model)
    Path("model.json").write_text(json.dumps(model, default=str))
    if right in (rational_lp.UNBOUNDED, rational_lp.UNATTAINED):
        assert unichain("solve", "model.json", "--certificate", "proof.json").returncode == 2
        return
    claim = certificate_of("model.json")["claim"]
    if right == rational_lp.INFEASIBLE:
        assert claim == {"infeasible": True}
    else:
        assert Fraction(claim["low"]) <= right <= Fraction(claim["high"])
    assert statuses() == {0}
    assert uc.verify("proof.json", "model.json")


def test_a_model_with_rates_is_certified_for_each_unit_of_time():
    Path("line.csv").write_text("state,next_state,rate,reward\n0,1,3,0\n1,0,4,1\n")
    assert certificate_of("line.csv", "--exact")["claim"] == {"low": "3/7", "high": "3/7"}
    assert statuses() == {0}


def move_some_chance(certificate):
    row = next(row for row in certificate["primal"][0]["policy"] if sum(x != "0" for x in row) > 1)
    first, second = [place for place, chance in enumerate(row) if chance != "0"][:2]
    shift(row, first, HAIR)
    shift(row, second, -HAIR)


@pytest.mark.parametrize("alter", [
    lambda proof: shift(proof["claim"], "low", HAIR),
    lambda proof: shift(proof["claim"], "high", -HAIR),
    lambda proof: shift(proof["dual"]["multipliers"], 0, HAIR),
    lambda proof: shift(proof["dual"]["multipliers"], 0, -HAIR),
    lambda proof: shift(proof["model"]["transitions"][0], 3, HAIR),
    lambda proof: shift(proof["model"]["constraints"][0], "at_most", -HAIR),
    lambda proof: shift(proof["primal"][0], "weight", HAIR),
    lambda proof: proof.update(claim={"infeasible": True}),
    move_some_chance])
def test_a_certificate_that_is_false_by_a_hair_is_rejected(alter):
    certificate = certificate_of("river", "--exact")
    assert statuses(certificate) == {0}
    alter(certificate)
    assert statuses(certificate) == {1}


def test_a_proof_of_infeasibility_does_not_serve_a_bound_within_reach():
    Path("two.csv").write_text(
        "state,action,next_state,prob,reward,cost\n0,0,0,1,0,1\n0,1,0,1,1,2\n")
    certificate = certificate_of("two.csv", "--constraint", "cost<=0.5")
    assert statuses(certificate) == {0}
    certificate["model"]["constraints"][0]["at_most"] = "1"
    assert statuses(certificate) == {1}


def test_a_certificate_of_another_model_is_rejected():
    certificate_of("ring")
    assert unichain("verify", "proof.json", "ring").returncode == 0
    for other in (["ring:slip=0.11"], ["ring", "--minimize"], ["ring", "--discount", "0.5"],
                  ["ring", "--initial", "1"], ["queue"]):
        result = unichain("verify", "proof.json", *other)
        assert result.returncode == 1 and "another problem" in result.stdout


def test_a_damaged_or_oversized_file_is_an_error():
    certificate = certificate_of("ring")
    path = Path("proof.json")
    path.write_text(path.read_text()[:-40])
    assert statuses() == {2}
    assert statuses({**certificate, "claim": {"low": 0.4, "high": "1"}}) == {2}
    assert statuses({**certificate, "claim": {"low": "1/0", "high": "1"}}) == {2}
    assert statuses({**certificate, "format": "certificate/2"}) == {2}
    os.truncate(path, 129 << 20)
    assert statuses() == {2}
    assert "128 MB" in unichain("verify", "proof.json").stderr


def test_copies_of_a_model_keep_its_fractions():
    ring = uc.Model.load("ring")
    copies = [pickle.loads(pickle.dumps(ring))]
    for name in ("ring.json", "ring.csv", "ring.drn", "ring.tra"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            uc.convert(ring, name)
    bound, = ring.to_dict()["constraints"]
    side, = {"at_most", "at_least"} & set(bound)
    bounds = [f"{bound['name']}{'<=' if side == 'at_most' else '>='}{bound[side]}"]
    copies += ["ring.json", *(uc.Model.load(f"ring.{kind}", reward="reward", constraints=bounds)
                              for kind in ("csv", "drn", "tra"))]
    assert [uc.solve(copy, exact=True).optimal_reward_exact for copy in copies] == ["359/800"] * 5


def test_bounds_that_conflict_say_how_far_to_relax_them():
    Path("two.csv").write_text("state,action,next_state,prob,reward,x,y\n"
                               "0,0,0,1,0,1,0\n0,1,0,1,1,0,1\n")
    result = unichain("solve", "two.csv", "--constraint", "x<=0.25", "--constraint", "y<=0.25")
    assert result.returncode == 3
    assert "enough to relax x<=0.25 by 0.25 and y<=0.25 by 0.25" in result.stderr


def ladder(states, climb, per):
    """Each step climbs with that chance, and otherwise falls to the foot. The top restarts."""
    top = states - 1
    model = {"format": "cmdp/1", "states": states, "actions": 1,
             "transitions": [row for s in range(top) for row in ([s, 0, s + 1, climb],
                                                                 [s, 0, 0, 1 - climb])]
             + [[top, 0, 0, 1]], "reward": [[int((s == top) != per)] for s in range(states)]}
    if per:
        model["per"] = {"name": "tops", "values": [[int(s == top)] for s in range(states)]}
    Path("ladder.json").write_text(json.dumps(model, default=str))
    return "ladder.json"


@pytest.mark.parametrize("per", [False, True])
def test_a_tiny_or_a_huge_optimum_keeps_its_digits(per):
    climb, states = Fraction(1, 2), 400
    below = sum(climb**s for s in range(states - 1))
    top = climb ** (states - 1)
    right = below / top if per else top / (below + top)
    low, high = uc.solve(ladder(states, climb, per)).optimum_interval
    assert low <= right <= high <= low * (1 + 1e-9)
    assert f"{float(right):.6e}"[:6] in unichain("solve", "ladder.json").stdout


def test_a_bound_on_a_rare_loss_is_proved_though_the_policies_near_it_have_two_wells():
    states, speeds = 1000, (0.25, 0.35, 0.6)
    model = {"format": "cmdp/1", "states": states, "actions": 3, "sense": "minimize",
             "transitions": [[s, a, *move] for s in range(states) for a, speed in enumerate(speeds)
                             for move in [(min(s + 1, states - 1), 0.3), (max(s - 1, 0), speed),
                                          (s, 0.7 - speed)]],
             "reward": [[0, 1, 4]] * states,
             "constraints": [{"name": "full", "at_most": 1e-9,
                              "values": [[int(s == states - 1)] * 3 for s in range(states)]}]}
    Path("queue.json").write_text(json.dumps(model))
    assert not uc.solve("queue.json").constraints[0].possible_miss
