import copy
import pickle

import numpy as np
import pytest

import unichain as uc

gymnasium = pytest.importorskip("gymnasium", reason="Debian 12 does not package Gymnasium")
gym = pytest.importorskip("unichain.gym")


def test_an_episodes_end_is_a_restart():
    # The shortest way across the lake takes six steps and pays 1.
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False).unwrapped
    assert uc.solve(lake, per="steps").optimal_reward == pytest.approx(1 / 6)
    assert uc.learn(lake, "optimal", steps=600, per="steps").regret == pytest.approx([0], abs=1e-9)


def test_our_models_pass_gymnasiums_checker():
    from gymnasium.utils.env_checker import check_env
    for source in ("queue", "large-network", "interior"):
        check_env(gym.Env(source), skip_render_check=True)
    env = gym.Env("queue", render_mode=None)
    assert env.reset(seed=0)[0] == 0
    _, reward, _, _, info = env.step(0)
    assert (reward, info["service"]) == pytest.approx((5, 6 - 10 * 0.2))
    twin = copy.deepcopy(env)
    assert [twin.step(1)[0] for _ in range(30)] == [env.step(1)[0] for _ in range(30)]


def test_a_simulator_reports_constraints_from_info():
    room = gym.simulator(lambda: gym.Env("queue"), (-0.1, 5.1),
                         [uc.Constraint("service", (-2.1, 4.1), at_least=0)])
    run = uc.learn(room, "uniform", steps=10_000).runs[0]
    # Uniform actions make 6 - 10 * service independent, with mean 1 and variance 5.
    assert run.constraint_values[0] == pytest.approx(1, abs=4 * np.sqrt(5 / 10_000))
    assert run.regret is None


def test_box_observations_need_finite_ranges():
    def make():
        return gymnasium.make("CartPole-v1")

    with pytest.raises(uc.InputError, match="observation_ranges"):
        gym.simulator(make, (0, 1))
    pole = gym.simulator(make, (0, 1), observation_ranges=[(-3, 3)] * 4, per="steps")
    assert uc.learn(pole, "pdnac-warm", steps=500).runs[0].average_reward == 1


def newest(name, **options):
    return gymnasium.make(max(key for key in gymnasium.registry if key.startswith(name + "-v")),
                          **options)


@pytest.mark.parametrize("name, best", [("CliffWalking", -13), ("Taxi", 7.93),
                                        ("FrozenLake", 14 / 17)])
def test_the_return_of_an_episode(name, best):
    assert uc.solve(gym.model(newest(name).unwrapped)).optimal_reward == pytest.approx(best)


def test_a_cost_may_depend_on_the_transition():
    """Walking beside the cliff is the shortest way, and the row above it takes 2 steps more."""
    edge = uc.Constraint("edge", cost=lambda state, action, to: 25 <= to <= 34, at_most=5)
    found = uc.solve(gym.model(newest("CliffWalking"), [edge], per="episodes"))
    assert (found.optimal_reward, found.constraints[0].value) == pytest.approx((-14, 5))


class Coin(gymnasium.Env):
    """Pays 1 for a right guess, and costs 1 for heads. Heads end the episode."""

    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Tuple([gymnasium.spaces.Discrete(2, start=1)] * 2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return (1, 2), {}

    def step(self, action):
        heads = int(self.np_random.integers(2))
        return (2, 2), float(action == heads), float(heads), bool(heads), False, {}


class Guesser(uc.Learner):
    def __init__(self, context):
        self.random = np.random.default_rng(context.seed)

    def act(self, state, actions):
        return int(self.random.integers(2))


def test_a_learner_cannot_foresee_the_environments_coin():
    coin = gym.simulator(Coin, (0, 1), [uc.Constraint("cost", (0, 1), at_most=1)], per="steps")
    run = uc.learn(coin, Guesser, steps=4000).runs[0]
    assert (run.average_reward, *run.constraint_values) == pytest.approx(
        (.5, .5), abs=4 * np.sqrt(.25 / 4000))


def test_a_simulator_counts_for_each_episode():
    """An episode has one head, and a right guess in each of its steps with chance 1/2."""
    coin = gym.simulator(Coin, (0, 1), [uc.Constraint("cost", (0, 1), at_most=1)], per="episodes")
    run = uc.learn(coin, "uniform", steps=8000).runs[0]
    assert run.average_reward == pytest.approx(1, abs=4 * np.sqrt(1 / 4000))
    assert run.violation[0] == pytest.approx(0, abs=1e-9)


def test_spaces_may_start_anywhere_and_a_table_may_be_lists():
    env = gymnasium.Env()
    env.action_space = env.observation_space = gymnasium.spaces.Discrete(2, start=1)
    env.initial_state_distrib = [1, 0]
    rows = [[(1, 1, 0, False)], [(1, 2, 1, False)]]
    for env.P in ([rows, rows], {state: dict(enumerate(rows, 1)) for state in (1, 2)}):
        assert uc.solve(env).optimal_reward == 1


def induction(inner, steps, discount=1):
    values = np.zeros(len(inner.P))
    for _ in range(steps):
        values = np.array([max(sum(chance * (paid + discount * (not ends) * values[to])
                                   for chance, to, paid, ends in listed) for listed in row.values())
                           for row in inner.P.values()])
    return inner.initial_state_distrib @ values


@pytest.mark.parametrize("limit", [6, 20, 100])
def test_a_time_limit_is_part_of_the_task(limit):
    lake = newest("FrozenLake", max_episode_steps=limit)
    model = gym.model(gymnasium.wrappers.TimeLimit(lake, 150))
    assert list(model.states[:3]) == ["(0, 0)", "(0, 1)", "(1, 1)"]
    assert model.to_dict()["coordinates"][2] == [1, 1]
    assert uc.solve(model).optimal_reward == pytest.approx(induction(lake.unwrapped, limit))
    assert uc.solve(model, discount=.9).optimal_reward == pytest.approx(
        induction(lake.unwrapped, limit, .9))


def test_a_discount_is_that_of_one_episode():
    """The goal is paid at the sixth step."""
    lake = newest("FrozenLake", is_slippery=False).unwrapped
    plain = pickle.loads(pickle.dumps(gym.model(lake)))
    for found in (uc.solve(gym.model(lake, discount=.9)), uc.solve(lake, discount=.9),
                  uc.solve(plain, discount=.9), uc.solve(plain, discount=.9, per="episodes"),
                  uc.learn(plain, "optimal", steps=10, discount=.9)):
        assert found.optimal_reward == pytest.approx(.9**5)
    assert uc.solve(plain, per="steps").optimal_reward == pytest.approx(1 / 6)
    with pytest.raises(uc.InputError, match="one of the two"):
        uc.solve(plain, per="steps", discount=.9)


def test_rewards_of_wrappers_are_honoured_and_watchers_ignored():
    wrappers = gymnasium.wrappers
    lake = wrappers.RecordEpisodeStatistics(newest("FrozenLake", is_slippery=False))
    lake = wrappers.TransformReward(wrappers.TransformReward(lake, lambda r: 10 * r),
                                    lambda r: r - .01)
    lake.reset(seed=3)
    lake.step(2)
    random = lake.np_random.bit_generator.state
    assert uc.solve(lake).optimal_reward == pytest.approx(10 - .06)
    assert (lake.unwrapped.s, lake.np_random.bit_generator.state) == (1, random)


class Sticky(gymnasium.Wrapper):
    def step(self, action):
        return super().step(0)


def changed(**methods):
    inner = newest("FrozenLake").unwrapped
    inner.__class__ = type("Changed", (type(inner),), methods)
    return inner


LAKE = type(newest("FrozenLake").unwrapped)


def start_elsewhere(self, **options):
    LAKE.reset(self, **options)
    self.s = 1
    return 1, {}


def never_slip(self, action):
    _, self.s, paid, ends = self.P[self.s][action][len(self.P[self.s][action]) // 2]
    return self.s, paid, ends, False, {}


def shaped(lake):
    return gymnasium.wrappers.TransformReward(lake, lambda reward: reward + lake.unwrapped.s)


@pytest.mark.parametrize("make, cause", [
    (lambda: Sticky(newest("FrozenLake")), "wrapper Sticky"),
    (lambda: gymnasium.wrappers.FlattenObservation(newest("FrozenLake")), "FlattenObservation"),
    (lambda: gymnasium.wrappers.NormalizeReward(newest("FrozenLake")), "NormalizeReward"),
    (lambda: shaped(newest("FrozenLake")), "not listed"),
    (lambda: newest("Taxi", fickle_passenger=True), "not listed"),
    (lambda: changed(reset=start_elsewhere), "started in state 1"),
    (lambda: changed(step=never_slip), "listed chance"),
    (lambda: changed(step=lambda self, a: (*LAKE.step(self, a)[:3], self.s == 2, {})),
     "truncated")])
def test_what_the_table_misses_is_refused(make, cause):
    with pytest.raises(uc.InputError, match=cause):
        gym.model(make())


class Late(Coin):
    """Pays 1 at each step, and ends after 1000."""

    def reset(self, seed=None, options=None):
        self.age = 0
        return super().reset(seed=seed)

    def step(self, action):
        self.age += 1
        return (2, 2), 1, self.age == 1000, False, {}


def test_a_simulator_is_per_episode_when_it_is_seen_to_end():
    def average(make, **options):
        return uc.learn(gym.simulator(make, (0, 1), **options), "uniform",
                        steps=4000).runs[0].average_reward

    assert average(Coin) == average(Coin, per="episodes")
    assert average(lambda: gymnasium.wrappers.TimeLimit(Late(), 800)) == pytest.approx(800)
    assert average(Late, per="steps") == 1
    with pytest.raises(uc.InputError, match='per="episodes" or per="steps"'):
        average(Late)
