"""The optimum of a cmdp/1 document, by Hordijk and Kallenberg's LP in whole numbers.

It shares no code with the solver or with either checker.
"""

from fractions import Fraction
from math import lcm

INFEASIBLE, UNBOUNDED, UNATTAINED = "infeasible", "unbounded", "unattained"


def whole(row):
    scale = lcm(*(Fraction(x).denominator for x in row))
    return [int(x * scale) for x in row], scale


def maximum(objective, equations, inequalities):
    """Over x >= 0. A row ends in its right side, and an inequality is >=. Bland's rule."""
    spare = len(inequalities)
    rows = [whole(row[:-1] + [-int(k == i - len(equations)) for k in range(spare)] + row[-1:])[0]
            for i, row in enumerate(equations + inequalities)]
    rows = [row if row[-1] >= 0 else [-x for x in row] for row in rows]
    costs, scale = whole([-x for x in objective] + [0] * (spare + 1))
    count, width, divisor = len(rows), len(costs) - 1, 1
    basis = [width + i for i in range(count)]
    rows += [costs, [-sum(column) for column in zip(*rows)]]

    def pivot(i, j):
        nonlocal divisor
        own, entry = rows[i], rows[i][j]
        for k, row in enumerate(rows):
            if k != i:
                factor = row[j]
                rows[k] = [(x * entry - factor * y) // divisor for x, y in zip(row, own)]
        if entry < 0:
            rows[:] = [[-x for x in row] for row in rows]
        basis[i], divisor = j, abs(entry)

    def climb():
        while (j := next((j for j in range(width) if rows[-1][j] < 0), None)) is not None:
            limits = [(Fraction(rows[i][-1], rows[i][j]), basis[i], i) for i in range(count)
                      if rows[i][j] > 0]
            if not limits:
                return False
            pivot(min(limits)[2], j)
        return True

    climb()
    if rows.pop()[-1] != 0:
        return INFEASIBLE
    for i in range(count):
        if basis[i] >= width and any(rows[i][:-1]):
            pivot(i, next(j for j in range(width) if rows[i][j]))
    return Fraction(rows[-1][-1], divisor * scale) if climb() else UNBOUNDED


class Program:
    """The variables are the long-run flows, the passing flows, and the scale of a ratio."""

    def __init__(self, model):
        self.model, count = model, model["states"]
        self.choices = sorted({(s, a) for s, a, _, _ in model["transitions"]})
        start = [Fraction(x) for x in model.get("initial", [1] + [0] * (count - 1))]
        discount = Fraction(model.get("discount", 1))
        leaving = [[Fraction(s == t) for s, _ in self.choices] for t in range(count)]
        net = [row[:] for row in leaving]
        for s, a, t, chance in model["transitions"]:
            net[t][self.choices.index((s, a))] -= discount * Fraction(chance)
        none = [0] * len(self.choices)
        if "discount" in model:
            self.flow = [row + none + [-p, 0] for row, p in zip(net, start)]
        else:
            self.flow = [row + none + [0, 0] for row in net] + [
                own + row + [-p, 0] for own, row, p in zip(leaving, net, start)]
        self.scale = none + none + [1]
        self.margins = []
        for one in model.get("constraints", []):
            sign, bound = (1, one["at_least"]) if "at_least" in one else (-1, one["at_most"])
            self.margins.append([sign * (top - Fraction(bound) * bottom) for top, bottom
                                 in zip(self.line(one["values"]), self.bottom(one))] + [0])

    def line(self, table):
        return [Fraction(table[s][a]) for s, a in self.choices] + [0] * (len(self.choices) + 1)

    def bottom(self, owner):
        return self.line(owner["per"]["values"]) if "per" in owner else self.scale

    def best(self, top, bottom, more=()):
        return maximum(top, self.flow + [bottom + [1]], self.margins + list(more))


def optimum(model):
    """A fraction, or one of the three words."""
    program = Program(model)
    owners = [one for one in [model, *model.get("constraints", [])] if "per" in one]
    for owner in owners:
        if program.best(program.bottom(owner), program.scale) in (INFEASIBLE, 0):
            return INFEASIBLE
    sign = -1 if model.get("sense") == "minimize" else 1
    top, bottom = [sign * x for x in program.line(model["reward"])], program.bottom(model)
    value = program.best(top, bottom)
    if isinstance(value, str):
        return value
    for owner in owners:
        if owner is not model and program.best(program.bottom(owner), bottom,
                                               [top + [value]]) == 0:
            return UNATTAINED
    return sign * value
