"""Tunes a new learner and three baselines, and writes a figure, a table and the methods."""
import gymnasium
import numpy as np
import unichain as uc
from unichain import gym


@uc.loop(version=1, settings={"horizon": "T^(1/3)", "rate": "T^(-1/4)", "explore": "T^(-1/3)",
                              "dual_step": "T^(-1/2)"})
def lagrangian_q(run):
    horizon, prices, state = run.settings["horizon"], run.multipliers, run.start
    q = np.where(run.available, horizon + 1, -np.inf)
    while True:
        action = q[state].argmax()
        if uc.uniform(run) < run.settings["explore"]:
            action = np.random.choice(np.flatnonzero(run.available[state]))
        following = uc.step(run, action)
        if following < 0:
            return
        target = run.signals[0] + horizon / (horizon + 1) * q[following].max()
        for k in range(run.constraints):
            target += prices[k] * run.signals[k + 1]
            prices[k] = max(0.0, prices[k] - run.settings["dual_step"] * run.signals[k + 1])
        q[state, action] += run.settings["rate"] * (target - q[state, action])
        state = following


lake = gym.model(gymnasium.make("FrozenLake-v1").unwrapped, per="steps")
uc.tune({"models": ["ring", "queue", {"model": lake, "label": "lake"}],
         "learners": [{"name": lagrangian_q, "label": "Ours"}, "pdnac-bi", "triple-qa", "pdpg"],
         "steps": [1e3, 1e4, 1e5], "seeds": 16}, trials=32, out="results")
panels = [{"show": "scaled_excess", "model": name} for name in ("ring", "queue", "lake")]
for venue in ("neurips", "aaai"):
    uc.plot("results", figure={
        "width": venue, "figures": [{"name": f"main-{venue}", "panels": [panels]}],
        "tables": [{"name": f"final-{venue}", "show": ["scaled_excess", "failed_share"]}]})
