"""Small cmdp/1 documents that are hard for floating point, with every number exact."""

from fractions import Fraction

import rational_lp


def random_law(rng, states, origin, shape):
    def target():
        return rng.randrange(origin, states) if shape == "onward" else rng.randrange(states)

    law = []
    for _ in range(0 if shape == "certain" else rng.randrange(3)):
        rare = shape == "rare" and rng.random() < 0.6
        law.append((target(), Fraction(rng.randint(1, 3),
                                       10 ** rng.randint(3, 12) if rare else rng.choice([7, 10]))))
    return law + [(target(), 1 - sum(chance for _, chance in law))]


def random_table(rng, states, actions, low=0):
    return [[Fraction(rng.randint(low, 5), rng.choice([1, 1, 3, 10])) for _ in range(actions)]
            for _ in range(states)]


def random_constraint(rng, model, name):
    states, actions = model["states"], model["actions"]
    known = model["constraints"]
    if known and rng.random() < 0.2:
        repeated = dict(rng.choice(known), name=name)
        if "at_most" in repeated and rng.random() < 0.5:
            repeated["at_least"] = repeated.pop("at_most")
        return repeated
    constraint = {"name": name, "values": random_table(rng, states, actions)}
    if rng.random() < 0.1:
        constraint["values"][rng.randrange(states)][0] = Fraction(10 ** rng.randint(6, 15))
    if rng.random() < 0.3:
        constraint["per"] = {"name": f"per {name}",
                             "values": random_table(rng, states, actions, rng.randrange(2))}
    side = rng.choice(["at_least", "at_most"])
    ends = [rational_lp.optimum({
        **{key: value for key, value in model.items() if key != "per"}, "sense": sense,
        "reward": constraint["values"],
        **({"per": constraint["per"]} if "per" in constraint else {})
    }) for sense in (["maximize", "minimize"] if side == "at_least" else ["minimize", "maximize"])]
    if any(isinstance(end, str) for end in ends):
        return {**constraint, side: Fraction(rng.randint(0, 6), 3)}
    inwards = rng.choice([0, 0, 0, Fraction(1, 2), Fraction(1, 3), Fraction(9, 10), Fraction(1, 7),
                          Fraction(rng.choice([1, -1]), 10 ** rng.randint(1, 20))])
    return {**constraint, side: ends[0] + inwards * (ends[1] - ends[0])}


def random_model(rng):
    states, actions = rng.randint(1, 5), rng.randint(2, 3)
    shape = rng.choice(["dense", "certain", "onward", "rare"])
    model = {"format": "cmdp/1", "states": states, "actions": actions, "constraints": [],
             "sense": rng.choice(["maximize", "minimize"]),
             "transitions": [[s, a, *move] for s in range(states) for a in range(actions)
                             if a == 0 or rng.random() < 0.8
                             for move in random_law(rng, states, s, shape)],
             "reward": random_table(rng, states, actions, rng.choice([0, -3]))}
    for _ in range(rng.choice([0, 0, 1, 2])):
        model["reward"][rng.randrange(states)][rng.randrange(actions)] = Fraction(
            rng.choice([1, -1]) * 10 ** rng.randint(6, 15))
    if rng.random() < 0.3:
        weights = [rng.randint(0, 2) + (s == 0) for s in range(states)]
        model["initial"] = [Fraction(weight, sum(weights)) for weight in weights]
    if rng.random() < 0.2:
        model["discount"] = rng.choice([Fraction(0), Fraction(1, 3), Fraction(9, 10),
                                        1 - Fraction(1, 10**6)])
    if rng.random() < 0.3:
        model["per"] = {"name": "time",
                        "values": random_table(rng, states, actions, rng.randrange(2))}
    for k in range(rng.choice([0, 1, 1, 2, 2, 3, 5])):
        model["constraints"].append(random_constraint(rng, model, f"c{k}"))
    return model


def with_copies(rng, model, copies):
    """Each move lands on some copy of its target, so that the optimum stays the same."""
    states = model["states"]

    def widened(owner):
        wide = dict(owner)
        for key in {"reward", "values"} & set(owner):
            wide[key] = owner[key] * copies
        if "per" in owner:
            wide["per"] = widened(owner["per"])
        return wide

    large = widened(model)
    large.update(states=states * copies, constraints=[widened(c) for c in model["constraints"]],
                 transitions=[[s + copy * states, a, t + rng.randrange(copies) * states, chance]
                              for copy in range(copies)
                              for s, a, t, chance in model["transitions"]])
    if "initial" in model:
        large["initial"] = model["initial"] + [0] * (states * (copies - 1))
    return large
