"""Every chain of up to 3 states with chances in thirds, and every reward of 0s and 1s.

It shares no code with the product. A term is an array over them all, which is NaN where it has no
value, and may be infinite.
"""

import functools
import itertools

import numpy as np


def limit_of(P):
    lazy = (np.eye(len(P)) + P) / 2
    for _ in range(12):
        lazy = lazy @ lazy
    return np.where(lazy > 1e-9, lazy, 0)


def time_to(P, targets):
    stopped = np.where(targets[:, None], np.eye(len(P)), P)
    arrives = limit_of(stopped) @ targets > 1 - 1e-9
    on_the_way = arrives & ~targets
    times = np.where(arrives, 0, np.inf)
    inner = P[np.ix_(on_the_way, on_the_way)]
    times[on_the_way] = np.linalg.solve(np.eye(len(inner)) - inner, np.ones(len(inner)))
    return times


def terms_of(P):
    count = len(P)
    limit = limit_of(P)
    D = np.linalg.inv(np.eye(count) - P + limit) - limit
    recurrent, classes, d = np.diag(limit) > 0, round(np.trace(limit)), limit[0]
    one_class = 1 if classes == 1 else np.nan
    hitting = np.array([time_to(P, np.arange(count) == j) for j in range(count)])
    of_chain = {
        "1": 1, "states": count, "classes": classes, "sum(recurrent)": recurrent.sum(),
        "kemeny": np.trace(D) * one_class, "C_tar": np.diag(D) @ recurrent * one_class,
        "C_hit": time_to(P, recurrent).max(), "max(d)": d.max(), "min(d)": d.min(), "d @ d": d @ d,
        "trace(P)": np.trace(P), "trace(D)": np.trace(D), "max(hitting)": hitting.max(),
        "min(P)": P.min(), "ergodicity": max(abs(a - b).sum() for a in P for b in P) / 2,
        "unichain": classes == 1, "irreducible": classes == 1 and recurrent.all()}
    for r in map(np.array, itertools.product([0, 1], repeat=count)):
        yield of_chain | {
            "J": d @ r, "span(V)": np.ptp(D @ r), "max(V)": (D @ r).max(), "span(r)": np.ptp(r),
            "max(r)": r.max(), "span(P_limit @ r_pi)": np.ptp(limit @ r), "d @ r_pi^2": d @ r,
            "max(V_discounted(1/2))": np.linalg.solve(np.eye(count) - P / 2, r).max()}


@functools.cache
def table():
    rows = []
    for count in (1, 2, 3):
        laws = [law for law in itertools.product(range(4), repeat=count) if sum(law) == 3]
        for kernel in itertools.product(laws, repeat=count):
            rows += terms_of(np.array(kernel) / 3)
    return {name: tidy(np.array([row[name] for row in rows], dtype=float)) for name in rows[0]}


def tidy(values):
    """The true values are short fractions, so this is enough to tell 0 and equality."""
    return np.where(abs(values) < 1e-9, 0, values)
