"""What a user's own learner costs, and how often the intervals that compare it hold the truth.

After scripts/test: PYTHONPATH=build/python python3 benchmarks/own_learner.py loop|coverage
"""

import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import stats

import unichain as uc
from program import ROOT, print_table, require

HORIZONS = [1e3, 1e4, 1e5]
LEARNERS = ["pdnac-warm", "pdnac-bi", "explorer"]
REPEATS = 400


def time_loop() -> None:
    names: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)\nprint", (ROOT / "docs/your-learner.md").read_text(),
                    re.S)[0], names)
    loop = names["q_learning"]
    plain = uc.loop(loop.function, settings=loop.settings, compiled=False)

    def cost(model: str, learner: Any, steps: float) -> float:
        start = time.process_time()
        uc.learn(model, learner, steps=steps, threads=1)
        return (time.process_time() - start) / steps * 1e9

    rows: list[list[object]] = []
    for model in ("riverswim", "garnet", "garnet:states=1000"):
        require(len({uc.learn(model, one, steps=1e4).runs[0].regret
                     for one in ("optimistic-q", loop, plain)}) == 1, "the three differ")
        ours, compiled = (min(cost(model, one, 2e7) for _ in range(3))
                          for one in ("optimistic-q", loop))
        rows.append([model, ours, compiled, compiled / ours, round(cost(model, plain, 2e5))])
    print_table(["model", "optimistic-q, ns", "compiled loop", "ratio", "uncompiled"], rows)


def _intervals(result: uc.SweepResult) -> Iterator[tuple[tuple[str, str], Any]]:
    """Each estimate at the longest horizon, by its kind and what it is of."""
    for kind, rows in (("mean", result.summaries), ("difference", result.differences),
                       ("exponent", result.exponents)):
        for row in (row for row in rows if row.steps == HORIZONS[-1]):
            for key, field in row.items():
                for one in field if isinstance(field, list) else [field]:
                    if isinstance(one, uc.Result) and one.low is not None:
                        yield (kind, f"{key} of {row.learner} {row.get('baseline', '')}"), one


def _student_width(result: uc.SweepResult, name: str) -> float:
    """For the excess: of each seed's sum of the parts whose means are positive."""
    key, _, learner = name.split()
    parts = np.array([[run.regret, *run.violation] for run in result.runs
                      if (run.learner, run.steps) == (learner, HORIZONS[-1])])
    values = parts[:, 0] if key == "regret" else parts[:, parts.mean(0) > 0].sum(1)
    return float(2 * stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def measure_coverage() -> None:
    """The truth is the figure of 2,000 other seeds."""
    rows: list[list[object]] = []
    for model in ("ring", "riverswim", "jackpot"):
        grid = {"models": model, "learners": LEARNERS, "steps": HORIZONS}
        truth = dict(_intervals(uc.sweep({**grid, "seeds": 2000, "seed": 10**6})))
        for seeds in (4, 8):
            hits, widths = defaultdict(list), defaultdict(list)
            for repeat in range(REPEATS):
                result = uc.sweep({**grid, "seeds": seeds, "seed": repeat * seeds})
                for key, one in _intervals(result):
                    if key in truth:
                        hits[key].append(one.low <= truth[key].value <= one.high)
                    if key[0] == "mean" and key[1].startswith(("regret", "excess")):
                        widths[key[1]].append((one.high - one.low, _student_width(result, key[1])))
            for kind in ("mean", "difference", "exponent"):
                shares = {name: float(np.mean(hit)) for (own, name), hit in hits.items()
                          if own == kind and len(hit) >= REPEATS / 4}
                if shares:
                    rows.append([model, seeds, kind, len(shares), min(shares.values()),
                                 min(shares, key=lambda name: shares[name])])
            widest = max(np.divide(*np.sum(pairs, 0)) for pairs in widths.values())
            rows.append([model, seeds, "width over Student's", len(widths), widest, "at most"])
    print_table(["model", "seeds", "of", "figures", "least coverage", "for"], rows)


if __name__ == "__main__":
    require(sys.argv[1:] in (["loop"], ["coverage"]), __doc__)
    (time_loop if sys.argv[1] == "loop" else measure_coverage)()
