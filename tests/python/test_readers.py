"""Input has one reading, or it is refused with the cause."""

import gzip
import json
import random
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import rational_lp
import unichain as uc


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")


def saved(name, text):
    with open(name, "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())
    return name


def optimum(name, text, **options):
    found = uc.solve(uc.Model.load(saved(name, text), **options), exact=True)
    return Fraction(found.optimal_reward_exact)


SWITCH = ("module {0} {0}x : [0..1]; [on] {0}x=0 -> 1:({0}x'=1); [] {0}x=1 -> 1:({0}x'=0); "
          "endmodule\n")
PAIR = "ctmc\n" + SWITCH.format("a") + SWITCH.format("b")


# Together the switches go on at rate 1, and both are off again after 1/2 + 1 on average.
@pytest.mark.parametrize("system, both_on", [
    ("a || b", "1/5"), ("a |[on]| b", "1/5"), ("a ||| b", "1/4"), ("(a / {on}) || b", "1/4"),
    ("a {on <- up} || b", "1/4"), ("(a {on <- up} || b {on <- up}) / {up}", "1/5")])
def test_a_system_block_says_what_moves_together(system, both_on):
    assert optimum("m.sm", f"{PAIR} system {system} endsystem", reward="ax*bx") == Fraction(both_on)


@pytest.mark.parametrize("system, cause", [
    ("a", "leaves out"), ("a || a", "comes twice"), ("a |[off]| b", "no command has"),
    ("a || b ||| b", "brackets")])
def test_a_wrong_system_block(system, cause):
    with pytest.raises(uc.InputError, match=cause):
        optimum("m.sm", f"{PAIR} system {system} endsystem")


def test_an_actions_reward_may_be_a_rate():
    text = """ctmdp module m x : [0..1]; [slow] x=0 -> 3:(x'=1); [fast] x=0 -> 9:(x'=1);
              [] x=1 -> 1:(x'=0); endmodule rewards "r" [slow] true : 1; endrewards"""
    assert optimum("m.sm", text) == Fraction(3, 4)
    assert optimum("m.sm", text, per_time="r") == Fraction(1, 4)


def test_an_unbounded_int_may_start_from_a_condition():
    text = """dtmc module m x : int; [] x<0 -> (x'=x+1); [] x=0 -> (x'=-2); endmodule
              init x=-7 endinit"""
    assert optimum("m.pm", text, reward="x") == -1


@pytest.mark.parametrize("text", [
    "mdp\n" + "".join(f"module m{i} endmodule\n" for i in range(1001)),
    "mdp module m " + "[a] true -> true;" * 2000 + "endmodule "
    + "".join(f"module m{i}=m[a=a{i}] endmodule " for i in range(600)),
    "dtmc " + "".join(f"module m{i} x{i}:[0..9]; [] x{i}<9 -> (x{i}'=x{i}+1); endmodule "
                      for i in range(12))], ids=["modules", "copies", "product"])
def test_a_model_past_a_limit(text):
    with pytest.raises(uc.InputError, match="over the limit"):
        uc.Model.load(saved("m.nm", text))


@pytest.mark.parametrize("text, state", [
    ("# dry,wet\n0.9,0.1\n0.5,0.5\n", "dry"), ("# my chain\n0.9  0.1 \n 0.5 0.5\n", "0"),
    (",wet,dry\ndry,0.1,0.9\nwet,0.5,0.5\n", "dry"), ("0,1\n0.9,0.1\n0.5,0.5\n", "0"),
    (",0,1\n0,0.9,0.1\n1,0.5,0.5\n", "0"), (",0,1\ndry,0.9,0.1\nwet,0.5,0.5\n", "dry"),
    (",dry,wet\n0,0.9,0.1\n1,0.5,0.5\n", "dry"), ('"V1" "V2"\n"1" 0.9 0.1\n"2" 0.5 0.5\n', "1"),
    ("Weather, weekly\n\n;dry;wet\ndry;0,9;0,1\nwet;0,5;0,5\n", "dry"),
    ("dry\t0.9\t0.1\t\nwet\t0.5\t0.5\t\nnew\t1\t\t\n", "dry")])
def test_a_matrix_as_programs_save_it(text, state):
    assert optimum("m.csv", text, reward=f"state:{state}") == Fraction(5, 6)


@pytest.mark.parametrize("text, options, cause", [
    ("0.2,0.8\n0.9,0.1\n0.5,0.5\n", {}, "square"),
    (",a,b,c\na,0.5,0.5,\nb,1,,\n", {}, "square"),
    (",a,c\na,0.5,0.5\nb,1,0\n", {}, 'column "c" has no row'),
    (",1,2\n1,,3\n2,4,\n", {"rates": True}, "may be the states' numbers"),
    ("-1,3\n1,-3\n", {"rates": True}, "transposed"),
    ("90,10\n50,50\n", {}, "percentages"),
    ("a,b,1\nfrom,to,prob\nb,a,1\n", {}, "line 1: a row with numbers"),
    ("from,to,prob\n#0,1,1\n0,0,1\n1,0,1\n", {}, "commented out"),
    ("from,mode,to,rate\n0,0,1,1\n0,1,1,5\n1,0,0,1\n", {}, "call it action"),
    ("from,mode,to,prob\n0,x,1,1\n0,y,0,1\n1,x,0,1\n", {"normalize": True}, "call it action"),
    ("from,action,to,rate,reward\n0,a,1,1,0\n0,a,2,1,4\n1,a,0,1,0\n2,a,0,1,0\n", {}, "per_event"),
    ("from,to,prob\ncaf\xe9,caf\xe9,1\n".encode("latin-1"), {}, "not in UTF-8")])
def test_a_table_with_two_readings_or_none(text, options, cause):
    with pytest.raises(uc.InputError, match=cause):
        uc.Model.load(saved("m.csv", text), **options)


def test_compressed_files():
    saved("m.srew.gz", gzip.compress(b"2 1\n1 6\n"))
    packed = gzip.compress(b"2 2\n0 1 1\n1 0 1\n")
    assert optimum("m.tra.gz", packed) == 3
    with pytest.raises(uc.InputError, match="cut short"):
        optimum("m.tra.gz", packed[:-9])


def test_a_policy_without_names_is_refused_only_where_it_could_mean_two_things():
    def value(second_guard):
        model = saved("m.nm", f"""mdp module m x : [0..1]; [stay] true -> (x'=1);
            [go] {second_guard} -> (x'=0); endmodule rewards true : x; endrewards""")
        return uc.analyze(model, saved("p.json", "[[1, 0], [0, 1]]")).average_reward

    assert value("x=1") == 0.5
    with pytest.raises(uc.InputError, match="does not name its actions"):
        value("true")


def test_a_learned_policy_goes_by_its_names():
    rows = ["s,good,s,1,1\n", "s,bad,s,1,0\n"]
    header = "state,action,next_state,prob,reward\n"
    uc.learn(saved("m.csv", header + "".join(rows)), "pdnac-warm", steps=2000, out="runs")
    saved("m.csv", header + "".join(reversed(rows)))
    file = "runs/" + next(name for name in uc.load("runs")["policies"]["file"] if "last" in name)
    with open(file) as text:
        chance_of_good = json.load(text)["policy"][0][0]
    assert chance_of_good > 0.5
    assert uc.analyze("m.csv", file).average_reward == pytest.approx(chance_of_good)
    with pytest.raises(uc.InputError, match="another order"):
        uc.learn("m.csv", "pdnac-warm", steps=10, settings={"start_file": file})


def every_writing(rng, chances, rewards):
    """Each with its own order, and with the name that it gives the state numbered {}."""
    count, choices = rewards.shape

    def shuffled(items):
        return rng.sample(list(items), len(items))

    def pairs():
        return shuffled([(s, a) for s in range(count) for a in range(choices)])

    yield "s{}", uc.Model.load(saved("m.csv", "state,action,next_state,prob,reward\n" + "".join(
        shuffled([f"s{s},a{a},s{t},{chances[s, a, t]},{rewards[s, a]}\n"
                  for s, a in pairs() for t in range(count)]))))
    commands = (f"[a{a}] x={s} -> " + "+".join(f"{chances[s, a, t]}:(x'={t})"
                                               for t in shuffled(range(count))) + ";"
                for s, a in pairs())
    yield "x={}", uc.Model.load(saved("m.nm.gz", gzip.compress((
        f"mdp module m x : [0..{count}]; {' '.join(commands)} endmodule rewards "
        + "".join(f"[a{a}] x={s} : {rewards[s, a]};" for s, a in pairs())
        + "endrewards").encode())))
    for layout in ("sas", "ass"):
        states, actions = shuffled(range(count)), shuffled(range(choices))
        array = chances[np.ix_(states, actions, states)]
        model = uc.Model(array if layout == "sas" else array.swapaxes(0, 1),
                         rewards[np.ix_(states, actions)], layout=layout,
                         states=[f"s{s}" for s in states], actions=[f"a{a}" for a in actions])
        yield "s{}", model
    for name in ("copy.json", "copy.csv", "copy.drn", "copy.tra"):
        uc.convert(model, name)
        yield "s{}" if name[5] in "jc" else None, uc.Model.load(name, reward="reward")
    rows, columns = pairs(), shuffled(range(count))
    frame = pd.DataFrame([chances[s, a, columns] for s, a in rows],
                         columns=[f"s{t}" for t in columns],
                         index=pd.MultiIndex.from_tuples([(f"s{s}", f"a{a}") for s, a in rows]))
    yield "s{}", uc.Model(frame, pd.Series({(f"s{s}", f"a{a}"): rewards[s, a] for s, a in pairs()}))


@pytest.mark.parametrize("seed", range(15))
def test_every_writing_of_a_model_has_its_optimum_and_its_policy(seed):
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    count, choices = rng.randint(2, 4), rng.randint(2, 4)
    # Every state is recurrent, and the rewards are too fine for ties, so one policy is best.
    tenths = 1 + draws.multinomial(10 - count, np.ones(count) / count, (count, choices))
    rewards = draws.integers(10**6, size=(count, choices))
    right = rational_lp.optimum({
        "states": count, "actions": choices, "reward": rewards.tolist(),
        "transitions": [[*place, Fraction(int(tenths[place]), 10)]
                        for place in np.ndindex(tenths.shape)]})
    policies = set()
    for name, model in every_writing(rng, tenths / 10, rewards):
        found = uc.solve(model, exact=True)
        assert Fraction(found.optimal_reward_exact) == right
        if name:
            best = dict(zip(found.states, np.array(found.actions)[found.policy.argmax(axis=1)]))
            policies.add(tuple(best[name.format(s)] for s in range(count)))
            saved("p.csv", pd.DataFrame(found.policy, found.states, found.actions).to_csv())
            if name == "s{}":
                assert uc.analyze("m.csv", "p.csv").average_reward == pytest.approx(float(right))
    assert len(policies) == 1
