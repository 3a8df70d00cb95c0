"""Tabular Algorithm 1 in NumPy and in Numba, timed beside ours with the same settings."""

import csv
import json
import time
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from program import print_table, require, unichain


class Task(NamedTuple):
    """Successors and cumulative chances by state and action, the scaled signals, and settings."""

    successors: Any
    cumulative: Any
    signals: Any
    burn_in: int
    inner_steps: int
    t_max: int
    primal_step: float
    dual_step: float
    critic_step: float
    npg_step: float
    c_gamma: float
    slater_margin: float


def read_task(path: Path, settings: dict[str, Any]) -> Task:
    model = json.loads(path.read_text())
    shape = np.shape(model["reward"])
    rows = np.array(model["transitions"]).reshape(*shape, -1, 4)
    signals = np.stack([(np.array(table) - to["offset"]) / to["scale"] for table, to in zip(
        [model["reward"], model["constraints"][0]["values"]], settings["signal_maps"])], axis=-1)
    cumulative = rows[..., 3].cumsum(axis=-1)
    cumulative[..., -1] = 1
    return Task(rows[..., 2].astype(np.int64), cumulative, signals,
                *(Task.__annotations__[name](settings[name]) for name in Task._fields[3:]))


def numpy_run(task: Task, steps: int, seed: int) -> float:
    """The mean scaled reward. Both signals share each vector operation."""
    rng = np.random.default_rng(seed)
    theta = np.zeros(task.signals.shape[:2])
    state, taken, total, multiplier = 0, 0, 0.0, 0.0

    def roll(length: int) -> tuple[Any, Any, Any]:
        nonlocal state, taken, total
        path, actions = [state], []
        for first, second in rng.random((length, 2)).tolist():
            action = thresholds[state].searchsorted(first)
            state = task.successors[state, action,
                                    task.cumulative[state, action].searchsorted(second)]
            actions.append(action)
            path.append(state)
        visited, signals = np.array(path), task.signals[path[:-1], actions]
        taken, total = taken + length, total + signals[:, 0].sum()
        return visited, actions, signals

    def batch() -> tuple[Any, Any, Any, Any]:
        """The states, the actions, the TD errors and the signals, with the MLMC weights."""
        visited, actions, signals = roll(len(weights := level_weights.get(rng.geometric(0.5), one)))
        errors = signals - eta + zeta[visited[1:]] - zeta[visited[:-1]]
        return visited[:-1], actions, weights, (errors, signals)

    one = np.ones((1, 1))
    level_weights = {level: np.array([[0]] + [[-1]] * (2**level // 2 - 1) + [[1]] * (2**level // 2))
                     for level in range(1, task.t_max.bit_length())}
    while taken < steps:
        policy = np.exp(theta - theta.max(axis=1, keepdims=True))
        policy /= policy.sum(axis=1, keepdims=True)
        thresholds = policy.cumsum(axis=1)[:, :-1]
        eta, zeta, omega = np.zeros(2), np.zeros((len(theta), 2)), np.zeros((*theta.shape, 2))
        roll(task.burn_in)
        for _ in range(task.inner_steps):
            states, _, weights, (errors, signals) = batch()
            eta = eta + task.critic_step * task.c_gamma * (weights * (signals - eta)).sum(axis=0)
            np.add.at(zeta, states, task.critic_step * weights * errors)
        for _ in range(task.inner_steps):
            states, actions, weights, (errors, _) = batch()
            scores = (np.eye(theta.shape[1])[actions] - policy[states])[..., None]
            residuals = weights * (errors - (scores * omega[states]).sum(axis=1))
            np.add.at(omega, states, task.npg_step * scores * residuals[:, None])
        theta += task.primal_step * omega @ [1, multiplier]
        multiplier = np.clip(multiplier - task.dual_step * eta[1], 0, 2 / task.slater_margin)
    return total / taken


def looped_run(task: Task, steps: int, seed: int) -> float:
    """The same in plain loops, for Numba. It allocates nothing inside an epoch."""
    np.random.seed(seed)
    states, actions = task.signals.shape[:2]
    theta, policy = np.zeros((states, actions)), np.zeros((states, actions))
    longest = max(task.t_max, task.burn_in)
    path, chosen = np.zeros(longest + 1, np.int64), np.zeros(longest, np.int64)
    changes, eta_change = np.zeros((longest, 2)), np.zeros(2)
    taken, total, multiplier, state = 0, 0.0, 0.0, 0
    while taken < steps:
        for s in range(states):
            policy[s] = np.exp(theta[s] - theta[s].max())
            policy[s] /= policy[s].sum()
        eta, zeta, omega = np.zeros(2), np.zeros((states, 2)), np.zeros((states, actions, 2))
        for update in range(-1, 2 * task.inner_steps):
            length = 2
            while length <= task.t_max and np.random.random() < 0.5:
                length *= 2
            length = task.burn_in if update < 0 else 1 if length > task.t_max else length
            path[0] = state
            for t in range(length):
                draw, action = np.random.random() - policy[state, 0], 0
                while draw > 0 and action < actions - 1:
                    action += 1
                    draw -= policy[state, action]
                draw, branch = np.random.random(), 0
                while draw > task.cumulative[state, action, branch]:
                    branch += 1
                total += task.signals[state, action, 0]
                chosen[t], state = action, task.successors[state, action, branch]
                path[t + 1] = state
            taken += length
            if update < 0:
                continue
            first, for_critic = min(1, length - 1), update < task.inner_steps
            eta_change[:] = 0
            for t in range(first, length):
                s, a, weight = path[t], chosen[t], 1.0 if t >= length // 2 else -1.0
                for g in range(2):
                    error = task.signals[s, a, g] - eta[g]
                    eta_change[g] += weight * error
                    error += zeta[path[t + 1], g] - zeta[s, g]
                    if not for_critic:
                        error -= omega[s, a, g]
                        for b in range(actions):
                            error += policy[s, b] * omega[s, b, g]
                    changes[t, g] = weight * error
            for g in range(2):
                if for_critic:
                    eta[g] += task.critic_step * task.c_gamma * eta_change[g]
                for t in range(first, length):
                    if for_critic:
                        zeta[path[t], g] += task.critic_step * changes[t, g]
                    else:
                        for b in range(actions):
                            score = (b == chosen[t]) - policy[path[t], b]
                            omega[path[t], b, g] += task.npg_step * score * changes[t, g]
        theta += task.primal_step * (omega[:, :, 0] + multiplier * omega[:, :, 1])
        multiplier = min(max(multiplier - task.dual_step * eta[1], 0.0), 2 / task.slater_margin)
    return total / taken


def compare_learners(folder: Path) -> None:
    model = folder / "garnet.json"
    unichain("convert", "garnet:states=20", model)
    rows: list[list[object]] = []
    for name, run, steps in (("NumPy", numpy_run, 300_000),
                             ("Numba", numba.njit(looped_run), 30_000_000)):
        ours = unichain("learn", model, "--steps", steps, "--seeds=8", "--threads=1",
                        "--out", folder / name)
        with open(folder / name / "timings.csv") as timings:
            seconds = min(float(row["seconds"]) for row in csv.DictReader(timings))
        task = read_task(model, ours["settings"])
        run(task, 1, 0)
        times, rewards = [], []
        for seed in range(3):
            start = time.perf_counter()
            rewards.append(run(task, steps, seed))
            times.append(time.perf_counter() - start)
        to = ours["settings"]["signal_maps"][0]
        expected = [(one["average_reward"] - to["offset"]) / to["scale"] for one in ours["runs"]]
        # Four standard errors of the difference between the two means.
        require(abs(np.mean(rewards) - np.mean(expected))
                < 4 * np.std(expected, ddof=1) * (1 / 3 + 1 / 8) ** 0.5,
                f"{name} earns {rewards} against our {expected}")
        rows.append([name, 1e9 * seconds / steps, min(times) / seconds, float(np.mean(expected)),
                     float(np.mean(rewards))])
    print_table(["pdnac-bi against", "our ns per step", "peer / ours", "our reward", "its reward"],
                rows)
