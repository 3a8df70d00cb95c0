"""The optimum against HiGHS and GLPK, and the stationary law against QuantEcon and SciPy."""

import math
import random
import re
import subprocess
import time
import timeit
from operator import itemgetter
from pathlib import Path
from typing import Any

import highspy
import numpy as np
import quantecon
import scipy.sparse
import scipy.sparse.linalg

from families import FAMILIES
from highs import SETTINGS, configured
from program import BENCHMARKS, print_table, require, unichain

MODELS = ["garnet:states=1000,constraints=2", "garnet:states=3000,constraints=2",
          "buffer:states=100000", "grid:size=100", "garnet:states=20",
          "garnet:states=100,budget=.49,constraints=30",
          "garnet:states=100,budget=.49,constraints=100", "garnet:states=30000,branching=1"]
# A peer is stopped after this many seconds, or at six times our time if that is longer.
LEAST_TIME_LIMIT = 40
# The peers' default tolerances cost them 1.4e-5 on the buffer.
AGREEMENT = 1e-4


def our_best(model: object) -> Any:
    """The quickest of three runs, or one that is too long for noise to matter."""
    runs = [unichain("solve", model)]
    if runs[0]["solve_seconds"] < 5:
        runs += [unichain("solve", model) for _ in range(2)]
    return min(runs, key=itemgetter("solve_seconds"))


def ratio(peer: float, ours: float, limit: int) -> str:
    if peer == 0:
        return "below glpsol's clock"
    return f"{'over ' * (peer == limit)}{peer / ours:.1f}"


def best_highs(lp: Path, optimum: float, limit: int,
               agreement: float = AGREEMENT) -> tuple[float, str]:
    """The least time of a setting that finds the optimum, without reading the file."""
    best, name = float(limit), "none finished"
    tried = set()
    for solver, presolve in SETTINGS * 3:
        # A quick peer gets three tries, as we do.
        if (solver, presolve) in tried and best > 1:
            break
        tried.add((solver, presolve))
        highs = configured(solver, presolve, best)
        highs.readModel(str(lp))
        start = time.perf_counter()
        highs.run()
        seconds = time.perf_counter() - start
        if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal and seconds < best:
            error = abs(highs.getObjectiveValue() / optimum - 1)
            require(error < agreement, f"HiGHS differs by {error}")
            best, name = seconds, f"{solver}, presolve {presolve}; differs by {error:.0e}"
    return best, name


def glpk_seconds(lp: Path, optimum: float, limit: int) -> float:
    """With scaling and presolve off, which are slower or fail on these models."""
    log = subprocess.run(["glpsol", "--lp", lp, "--nopresol", "--noscale", "--std",
                          "--tmlim", str(limit)], capture_output=True, text=True).stdout
    if "OPTIMAL LP SOLUTION FOUND" not in log:
        return limit
    error = abs(float(re.findall(r"obj = +(\S+)", log)[-1]) / optimum - 1)
    require(error < AGREEMENT, f"GLPK differs by {error}")
    return float(re.findall(r"Time used: +(\S+)", log)[-1])


def compare_optima(folder: Path) -> None:
    rows: list[list[object]] = []
    for model in MODELS:
        ours = our_best(model)
        seconds, optimum = ours["solve_seconds"], ours["optimal_reward"]
        limit = max(LEAST_TIME_LIMIT, math.ceil(6 * seconds))
        unichain("convert", model, folder / "model.lp")
        highs, setting = best_highs(folder / "model.lp", optimum, limit)
        rows.append([model, seconds, ours["duality_gap"], ratio(highs, seconds, limit), setting,
                     ratio(glpk_seconds(folder / "model.lp", optimum, limit), seconds, limit)])
    print_table(["solve", "our seconds", "our gap", "HiGHS / ours", "best HiGHS", "GLPK / ours"],
                rows)


def compare_families(folder: Path) -> None:
    """HiGHS is stopped at twice our time or 5 s. Its answer counts, however far off it is."""
    rows: list[list[object]] = []
    for name, family in FAMILIES.items():
        smaller = 0.0
        for states in (1000, 10_000, 100_000):
            family(states, random.Random(1)).write(folder / "model.json")
            ours = our_best(folder / "model.json")
            seconds = ours["solve_seconds"]
            limit = max(5, math.ceil(2 * seconds))
            unichain("convert", folder / "model.json", folder / "model.lp")
            optimum = ours["optimal_reward"]
            highs, setting = best_highs(folder / "model.lp", optimum, limit, agreement=math.inf)
            rows.append([name, states, seconds, seconds / smaller if smaller else "",
                         ratio(highs, seconds, limit), setting])
            smaller = seconds
    print_table(["family", "states", "our seconds", "× a tenth", "HiGHS / ours", "best HiGHS"],
                rows)


def our_law(chain: Any) -> tuple[float, Any]:
    entries = scipy.sparse.coo_matrix(chain)
    triples = np.column_stack([entries.row, entries.col, entries.data]).tobytes()
    numbers = np.array(subprocess.check_output(
        [BENCHMARKS / "time_stationary", str(chain.shape[0])], input=triples).split(), dtype=float)
    return numbers[0], numbers[1:]


def pinned_solve(chain: Any, solve: Any) -> Any:
    """Fixes the mass of state 0 and solves for the rest, which keeps a sparse system sparse."""
    balance = (scipy.sparse.identity(chain.shape[0]) - chain.T).tocsc()
    law = np.append(1, solve(balance[1:, 1:], -balance[1:, [0]].toarray().ravel()))
    return law / law.sum()


def banded_chain(states: int, half_width: int, rng: np.random.Generator) -> Any:
    """Symmetric weights, so that the law is known: each state's share of their sum."""
    upper = scipy.sparse.diags([rng.random(states - k) + 0.1 for k in range(1, half_width + 1)],
                               range(1, half_width + 1))
    weights = upper + upper.T
    totals = np.ravel(weights.sum(axis=1))
    return (scipy.sparse.diags(1 / totals) @ weights).tocsr(), totals / totals.sum()


def compare_stationary_laws(_: Path) -> None:
    rng = np.random.default_rng(0)
    weights = rng.random((2000, 2000))
    weights += weights.T.copy()
    dense = weights / weights.sum(axis=1, keepdims=True), weights.sum(axis=1) / weights.sum()

    def lapack(chain: Any) -> Any:
        return np.linalg.solve(np.eye(len(chain)) - chain.T + 1, np.ones(len(chain)))

    def sparse_lu(chain: Any) -> Any:
        return pinned_solve(chain, scipy.sparse.linalg.spsolve)

    rows: list[list[object]] = []
    for name, (chain, exact), peer_name, peer in [
            ("dense, 2,000", dense, "QuantEcon", quantecon.markov.gth_solve),
            ("dense, 2,000", dense, "LAPACK", lapack),
            ("half-width 1, 1e5", banded_chain(100_000, 1, rng), "SciPy", sparse_lu),
            ("half-width 5, 1e5", banded_chain(100_000, 5, rng), "SciPy", sparse_lu)]:
        seconds, law = our_law(chain)
        errors = [float(np.max(abs(found / exact - 1))) for found in (law, peer(chain))]
        require(max(errors) < AGREEMENT, f"the laws of {name} are off by {errors}")
        peer_seconds = min(timeit.repeat(lambda: peer(chain), number=1, repeat=3))
        rows.append([name, seconds, peer_name, peer_seconds / seconds, *errors])
    print_table(["stationary law", "our seconds", "peer", "peer / ours", "our error", "its error"],
                rows)
