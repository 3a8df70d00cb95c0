"""HiGHS on the LP of a cmdp/1 document, in the form that its criterion needs."""

import time
from typing import Any

import highspy
import numpy as np
import scipy.sparse as sparse

SETTINGS = [("ipm", "off"), ("simplex", "off"), ("simplex", "on"), ("ipm", "on")]


def configured(solver: str, presolve: str, limit: float) -> Any:
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "solver": solver,
                          "presolve": presolve, "run_crossover": "off",
                          "time_limit": limit}.items():
        highs.setOptionValue(option, value)
    return highs


def occupancy_lp(model: dict[str, Any], multichain: bool) -> Any:
    """A ratio is Charnes and Cooper's LP, so all of its signals must have one denominator."""
    count, actions = model["states"], model["actions"]
    state, action, following, chance = np.array(model["transitions"], float).T
    pairs, column = np.unique((state * actions + action).astype(int), return_inverse=True)
    own = sparse.csc_matrix((np.ones(len(pairs)), (pairs // actions, range(len(pairs)))))
    moves = sparse.csc_matrix((chance, (following.astype(int), column)), own.shape)

    def row(table: Any) -> Any:
        return sparse.csr_matrix(np.array(table, float).ravel()[pairs])

    start = np.eye(1, count)[0]
    bounds = model.get("constraints", [])
    costs = [row(one["values"]) for one in bounds]
    if "discount" in model:
        blocks, sides = [[own - model["discount"] * moves]], start
    elif multichain and "per" not in model:
        blocks, sides = [[own - moves, None], [own, own - moves]], np.r_[np.zeros(count), start]
    else:
        total = row(model["per"]["values"] if "per" in model else np.ones(count * actions))
        blocks, sides = [[own - moves], [total]], np.r_[np.zeros(count), 1]
    matrix = sparse.bmat(blocks + [[cost, None][:len(blocks[0])] for cost in costs], "csc")
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = matrix.shape
    lp.col_cost_ = np.r_[row(model["reward"]).toarray()[0], np.zeros(lp.num_col_ - len(pairs))]
    lp.col_lower_, lp.col_upper_ = np.zeros(lp.num_col_), np.full(lp.num_col_, np.inf)
    lp.row_lower_ = np.r_[sides, [one.get("at_least", -np.inf) for one in bounds]]
    lp.row_upper_ = np.r_[sides, [one.get("at_most", np.inf) for one in bounds]]
    lp.a_matrix_.start_, lp.a_matrix_.index_ = matrix.indptr, matrix.indices
    lp.a_matrix_.value_ = matrix.data
    if model.get("sense") != "minimize":
        lp.sense_ = highspy.ObjSense.kMaximize
    return lp


def best_seconds(model: dict[str, Any], optimum: float | None, limit: float) -> float | None:
    """Of the quickest LP and setting whose answer is within 1e-4, or is infeasible for None."""
    best = None
    for multichain in (False, True):
        lp = occupancy_lp(model, multichain)
        is_wrong = False
        for solver, presolve in SETTINGS:
            highs = configured(solver, presolve, best or limit)
            highs.passModel(lp)
            start = time.perf_counter()
            highs.run()
            seconds, status = time.perf_counter() - start, highs.getModelStatus()
            solved = status == highspy.HighsModelStatus.kOptimal
            if (status == highspy.HighsModelStatus.kInfeasible if optimum is None else
                    solved and abs(highs.getObjectiveValue() - optimum) <= 1e-4 * abs(optimum)):
                best = min(best or seconds, seconds)
            else:
                is_wrong |= solved
        if best or not is_wrong or "per" in model or "discount" in model:
            break
    return best
