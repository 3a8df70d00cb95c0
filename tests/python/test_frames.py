"""Every pandas object goes by its labels. Expected values are closed forms."""

import io

import numpy as np
import pytest

import unichain as uc

pd = pytest.importorskip("pandas", reason="it is no dependency")

STATES = ["up", "down"]
#: It is up 4/5 of the time.
CHAIN = pd.DataFrame([[.9, .1], [.4, .6]], STATES, STATES)
#: With it the machine is up 10/11 of the time.
MEND = pd.DataFrame([[0, 1], [.1, .9]], STATES[::-1], STATES[::-1])
FRAMES = {"wait": CHAIN, "mend": MEND}
PAIRS = pd.concat(FRAMES).swaplevel()
#: Mending when down earns (10·10 − 1)/11.
REWARD = pd.DataFrame({"mend": {"down": -1, "up": 9}, "wait": {"down": 0, "up": 10}})


def optimum(*given, **options):
    return uc.solve(uc.Model(*given, **options)).optimal_reward


def test_a_square_frame_names_its_states():
    found = uc.analyze(CHAIN[STATES[::-1]])
    assert found.states == STATES and found.stationary == pytest.approx([.8, .2])
    assert uc.analyze(uc.Model(CHAIN, states=STATES[::-1])).stationary == pytest.approx([.2, .8])


@pytest.mark.parametrize("header", ["2,1", "2.0,1.0"])
def test_a_number_and_its_text_are_one_label(header):
    frame = pd.read_csv(io.StringIO(f"from,{header}\n1,0.1,0.9\n2,0.5,0.5\n"), index_col=0)
    assert optimum(frame, pd.Series({2.0: 0, 1.0: 6})) == pytest.approx(5)


def test_the_signals_of_a_chain():
    pay = pd.Series({"down": 0, "up": 10})
    assert optimum(CHAIN, pay) == optimum(CHAIN, pay.to_frame("pay")) == pytest.approx(8)
    assert optimum(CHAIN, "pay", signals=pay.to_frame("pay")) == pytest.approx(8)
    assert optimum(CHAIN.to_numpy(), pd.Series({1: 0, 0: 10})) == pytest.approx(8)
    failing = pd.DataFrame([[0, 0], [100, 0]], STATES[::-1], STATES[::-1])
    assert optimum(CHAIN, failing) == optimum(CHAIN, failing.stack()) == pytest.approx(8)


@pytest.mark.parametrize("transitions", [FRAMES, [CHAIN, MEND], PAIRS, PAIRS.swaplevel(),
                                         PAIRS.iloc[[2, 0, 3, 1], ::-1]])
@pytest.mark.parametrize("reward", [
    REWARD, REWARD.stack(), REWARD.unstack(), pd.DataFrame(dict.fromkeys(STATES, REWARD.stack())),
    {action: pd.DataFrame(dict.fromkeys(STATES, REWARD[action])) for action in REWARD}])
def test_every_form_in_any_order(transitions, reward):
    found = uc.solve(uc.Model(transitions, reward, actions=["wait", "mend"]))
    assert found.optimal_reward == pytest.approx(9)
    assert dict(zip(found.states, found.policy[:, 1])) == {"up": 0, "down": 1}


def test_a_pair_without_a_row_is_unavailable():
    gone = [("down", "mend")]
    assert optimum(PAIRS.drop(gone), REWARD.stack().drop(gone)) == pytest.approx(8)


def test_constraints_the_start_and_coordinates():
    never = uc.Constraint("mending", REWARD * 0 + [1, 0], at_most=0)
    assert optimum(FRAMES, REWARD, [never]) == pytest.approx(8)
    still = pd.DataFrame(np.eye(2), STATES, STATES)
    assert optimum(still, [1, 0], initial=pd.Series({"down": .75, "up": .25})) == .25
    assert optimum(still, [1, 0], initial=pd.Series({"down": 1})) == 0
    model = uc.Model(still, coordinates=pd.DataFrame({"x": {"down": 3, "up": 7}}))
    assert model.to_dict()["coordinates"] == [[7], [3]]


def test_a_policy():
    pairs = pd.Series({("down", "mend"): 1, ("up", "wait"): 1})
    for policy in (pairs, pairs.unstack(fill_value=0)):
        assert uc.analyze(uc.Model(FRAMES, REWARD), policy).average_reward == pytest.approx(9)


def test_quantecons_pairs():
    table = pd.DataFrame({"s": [0, 1, 1], "a": [0, 0, 1], "r": [10, 0, -1], 1: [.1, .6, 0],
                          0: [.9, .4, 1]}, [5, 6, 7])
    for reward in (table.r[::-1], table.set_index(["s", "a"]).r[::-1]):
        model = uc.Model.from_pairs(table.s, table.a[::-1], table[[1, 0]].iloc[[1, 2, 0]], reward)
        assert uc.solve(model).optimal_reward == pytest.approx(9)


def test_levels_that_could_both_be_the_states_are_named():
    numbered = PAIRS.rename({"up": 0, "down": 1, "wait": 0, "mend": 1}).set_axis([0, 1], axis=1)
    with pytest.raises(uc.InputError, match="both levels"):
        uc.Model(numbered)
    reward = pd.Series({0: 11, 1: 0})
    assert optimum(numbered.swaplevel(), reward, layout="ass") == pytest.approx(10)
    assert optimum(numbered.swaplevel().rename_axis(["action", "state"]), reward
                   ) == pytest.approx(10)


@pytest.mark.parametrize("make, cause", [
    (lambda: uc.Model(CHAIN.rename(columns={"up": "end"})), "'end', which is no state"),
    (lambda: uc.Model(CHAIN, states="ab"), "'up', which is no state"),
    (lambda: uc.Model(CHAIN, pd.Series([1, 0])), "'0', which is no state"),
    (lambda: uc.Model(CHAIN, pd.Series({"up": 1})), "no label for the state 'down'"),
    (lambda: uc.Model(np.eye(2), pd.Series({1: 0, "1": 1})), "'1' twice"),
    (lambda: uc.Model(np.eye(2), pd.Series({1: 0, 2: 1})), "'2', which is no state"),
    (lambda: uc.Model(FRAMES, REWARD.T), "'mend', which is no state"),
    (lambda: uc.Model(FRAMES, REWARD[["wait"]]), "no label for the action 'mend'"),
    (lambda: uc.Model(FRAMES, REWARD.stack().iloc[1:]), "no label for the pair"),
    (lambda: uc.Model(PAIRS.iloc[[0, 1, 1]]), "twice"),
    (lambda: uc.Model(CHAIN, initial=pd.Series({"off": 1})), "'off', which is no state"),
    (lambda: uc.Model([CHAIN.loc["up"], CHAIN.loc["down"]]), "read by position"),
    (lambda: uc.analyze("ring", theta=pd.Series({"a": 1})), "read by position")])
def test_labels_that_do_not_match_are_refused(make, cause):
    with pytest.raises(uc.InputError, match=cause):
        make()


def test_a_sweep_takes_a_frame_as_one_model():
    with pytest.raises(uc.InputError, match="no objective"):
        uc.sweep({"models": CHAIN, "steps": 10})
