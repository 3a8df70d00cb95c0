#!/usr/bin/env python3
"""check_certificate.py FILE: checks a certificate/1 file of an optimum, or of infeasibility.

It exits with 0 if the certificate proves its claim, 1 if it does not, and 2 if it is damaged.
docs/certificates.md derives the check. All arithmetic is in fractions.
"""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from typing import Any

MOST_BYTES = 128 << 20
MOST_DIGITS = 10**6
Value = Callable[[int, int], Fraction]  # of a state and an action
Law = dict[int, Fraction]


class Invalid(Exception):
    """The certificate can be read, and does not prove its claim."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Invalid(otherwise)


def number(text: str) -> Fraction:
    if len(text) > MOST_DIGITS or not re.fullmatch("-?[0-9]+(/[0-9]+)?", text):
        raise ValueError(f"{text[:40]!r} is no whole number or fraction of at most 1e6 digits")
    return Fraction(text)


def positions(labels: str | list[str]) -> Callable[[str], int]:
    """States and actions go by name where the model lists names, and otherwise count from 0."""
    if isinstance(labels, str):
        counted = range(int(labels))
        return lambda label: counted.index(int(label))
    require(len(set(labels)) == len(labels), "a name is used twice")
    return {name: place for place, name in enumerate(labels)}.__getitem__


class Problem:
    """A cmdp/1 model. A discount is a chance of starting again at each step."""

    def __init__(self, model: dict[str, Any]) -> None:
        require(model["format"] == "cmdp/1", "the model is no cmdp/1")
        state, action = positions(model["states"]), positions(model["actions"])
        self.laws: dict[int, dict[int, Law]] = defaultdict(dict)
        for origin, taken, target, chance in model["transitions"]:
            require(number(chance) >= 0, "a probability is negative")
            if number(chance) > 0:
                law = self.laws[state(origin)].setdefault(action(taken), defaultdict(Fraction))
                law[state(target)] += number(chance)
        initial = [number(chance) for chance in model.get("initial", ["1"])]
        self.start = {state: chance for state, chance in enumerate(initial) if chance}
        for law in [self.start, *(law for own in self.laws.values() for law in own.values())]:
            require(min(law.values()) > 0 and sum(law.values()) == 1, "a law does not sum to 1")
        self.discount = number(model.get("discount", "1"))
        require(0 <= self.discount < 1 or "discount" not in model, "the discount is not in [0, 1)")
        self.worth = 1 / (1 - self.discount) if "discount" in model else Fraction(1)
        self.sign = {"maximize": 1, "minimize": -1}[model.get("sense", "maximize")]
        self.reward = self.signal(model["reward"])
        constraints = model.get("constraints", [])
        self.is_ratio = ["per" in owner for owner in [model, *constraints]]
        self.denominators = [self.denominator(owner) for owner in [model, *constraints]]
        self.margins = [self.margin(*pair) for pair in zip(constraints, self.denominators[1:])]

    def signal(self, rows: list[list[str]]) -> Value:
        values = [[self.worth * number(text) for text in row] for row in rows]
        return lambda state, action: values[state][action]

    def denominator(self, owner: dict[str, Any]) -> Value:
        if "per" not in owner:
            return lambda state, action: Fraction(1)
        rows = owner["per"]["values"]
        require(all(number(x) >= 0 for row in rows for x in row), "a denominator is negative")
        return self.signal(rows)

    def margin(self, constraint: dict[str, Any], per: Value) -> Value:
        (side,) = {"at_least", "at_most"} & set(constraint)
        sign, bound = (1 if side == "at_least" else -1), number(constraint[side])
        return mix([(sign, self.signal(constraint["values"])), (-sign * bound, per)])

    def law(self, state: int, chances: dict[int, Fraction]) -> Law:
        """Of the next state, when the actions have these chances."""
        law: Law = defaultdict(Fraction)
        for target, chance in self.start.items():
            law[target] += (1 - self.discount) * chance
        for action, share in chances.items():
            for target, chance in self.laws[state][action].items():
                law[target] += self.discount * share * chance
        return {target: chance for target, chance in law.items() if chance}


def mix(terms: list[tuple[Fraction | int, Value]]) -> Value:
    return lambda state, action: Fraction(sum(w * value(state, action) for w, value in terms))


def upper_bound(problem: Problem, value: Value, owner: Any, potential: Any) -> Fraction:
    """On the long-run average of `value`: under the owner's policy, or else under every policy."""
    states = [int(state) for state in owner["states"]]
    rank, gain, bias = (dict(zip(states, map(number, column), strict=True))
                        for column in [owner["rank"], potential["gain"], potential["bias"]])
    require(len(rank) == len(states), "a state is listed twice")
    require(set(problem.start) <= set(rank), "a state that can be reached is not listed")
    excesses = []
    for place, state in enumerate(states):
        actions = sorted(problem.laws[state])
        require(bool(actions), "a state has no action")
        rows = [{action: Fraction(1)} for action in actions]
        if "policy" in owner:
            chances = [number(chance) for chance in owner["policy"][place]]
            require(min(chances) >= 0 and sum(chances) == 1, "a policy's chances do not sum to 1")
            rows = [dict(zip(actions, chances, strict=True))]
        for row in rows:
            law = problem.law(state, row)
            require(all(t in rank for t in law), "a state that can be reached is not listed")
            require(sum(p * gain[t] for t, p in law.items()) <= gain[state], "the gain rises")
            if any(rank[target] < rank[state] for target in law):
                continue
            require(all(rank[target] == rank[state] for target in law), "a move raises the rank")
            excesses.append(sum(share * value(state, action) for action, share in row.items())
                            + sum(p * bias[t] for t, p in law.items()) - bias[state] - gain[state])
    return Fraction(sum(p * gain[state] for state, p in problem.start.items()) + max(excesses))


def ceiling(problem: Problem, aim: Value, dual: Any) -> Fraction:
    """No policy that meets the bounds earns more of the aim."""
    multipliers = [number(text) for text in dual["multipliers"]]
    require(all(one >= 0 for one in multipliers), "a multiplier is negative")
    require("policy" not in dual, "the dual must cover every policy")
    lagrangian = mix([(1, aim), *zip(multipliers, problem.margins, strict=True)])
    return upper_bound(problem, lagrangian, dual, dual)


def check(certificate: dict[str, Any]) -> str:
    if certificate["format"] != "certificate/1":
        raise ValueError("its format is not certificate/1")
    problem, claim, dual = Problem(certificate["model"]), certificate["claim"], certificate["dual"]
    if claim == {"infeasible": True}:
        has_aim = "denominator" in dual
        aim = problem.denominators[int(dual["denominator"])] if has_aim else mix([])
        most = ceiling(problem, aim, dual)
        require(most < 0 or (most == 0 and has_aim), "a policy may meet the bounds")
        return "no policy meets the bounds"

    level, sign = number(dual["level"]), problem.sign
    lead = mix([(sign, problem.reward), (-sign * level, problem.denominators[0])])
    bottoms = [per for per, is_ratio in zip(problem.denominators, problem.is_ratio) if is_ratio]
    values = [lead, *problem.margins, *bottoms]
    weights = [number(part["weight"]) for part in certificate["primal"]]
    require(sum(weights) == 1 and min(weights) >= 0, "the policies' weights do not sum to 1")
    least = [Fraction(0)] * len(values)
    for weight, part in zip(weights, certificate["primal"]):
        for i, (value, potential) in enumerate(zip(values, part["potentials"], strict=True)):
            least[i] -= weight * upper_bound(problem, mix([(-1, value)]), part, potential)
    count = 1 + len(problem.margins)
    require(all(x >= 0 for x in least[1:count]), "its policy is not shown to meet the bounds")
    require(all(x > 0 for x in least[count:]), "a denominator is not shown to be positive")
    worst, best = least[0], ceiling(problem, lead, dual)
    if problem.is_ratio[0]:
        require(best <= 0, "a policy may have a better ratio than the level")
        worst, best = worst / least[count], Fraction(0)
    low, high = sorted([level + sign * worst, level + sign * best])
    require(set(claim) == {"low", "high"} and number(claim["low"]) <= low
            and high <= number(claim["high"]), "it claims more than it proves")
    return f"the optimum lies from {claim['low']} to {claim['high']}"


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)


def main() -> int:
    getattr(sys, "set_int_max_str_digits", int)(MOST_DIGITS)
    try:
        if len(sys.argv) != 2 or os.path.getsize(sys.argv[1]) > MOST_BYTES:
            raise ValueError("it takes one file, of at most 128 MB")
        with open(sys.argv[1], encoding="utf-8-sig") as file:
            print("valid:", check(json.load(file, object_pairs_hook=without_repeats)))
    except Invalid as error:
        print("not valid:", error, file=sys.stderr)
        return 1
    except Exception as error:
        print(f"cannot read the certificate: {type(error).__name__}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
