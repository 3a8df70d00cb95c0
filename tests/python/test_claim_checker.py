"""Only the checker says refuted or proved. UNICHAIN_TEST_CLAIMS asks for a longer run."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

import unichain as uc
from small_chains import table, tidy

COUNT = int(os.environ.get("UNICHAIN_TEST_CLAIMS", 300))
LEMMAS = json.loads((Path(__file__).parents[1] / "data" / "lemmas.json").read_text())


def proved_states(claim, most, **options):
    settings = {"tries": 0, "prove_states": most, "prove_seconds": 1e6}
    found = uc.check(claim=claim, prove=True, settings=settings, **options)
    return found.checks[0].proved_states or 0


def random_side(rng, depth):
    """Its text, and its values."""
    if depth == 0 or rng.random() < 0.4:
        name = rng.choice([name for name in table() if name not in ("unichain", "irreducible")])
        return f"({name})", table()[name]
    (a, x), (b, y) = random_side(rng, depth - 1), random_side(rng, depth - 1)
    with np.errstate(all="ignore"):
        less = np.where(np.isnan(x) | np.isnan(y), np.nan, tidy(x - y) < 0)
        text, values = rng.choice([
            (f"({a} + {b})", x + y), (f"({a} - {b})", x - y), (f"({a} * {b})", x * y),
            (f"({a} / {b})", np.where(y == 0, np.nan, x / y)), (f"max({a}, {b})", np.maximum(x, y)),
            (f"min({a}, {b})", np.minimum(x, y)), (f"(2 * {a})", 2 * x), (f"({a} < {b})", less)])
    return text, tidy(values)


def random_comparison(rng, depth):
    (a, x), (b, y) = random_side(rng, depth), random_side(rng, depth)
    sign = rng.choice(["<=", "<=", "<=", "<", "=="])
    with np.errstate(all="ignore"):
        lead = np.where(x == y, 0, tidy(x - y))
    return f"{a} {sign} {b}", {"<=": lead <= 0, "<": lead < 0, "==": lead == 0}[sign]


@pytest.mark.parametrize("first", range(0, COUNT, 100))
def test_no_proved_claim_fails_on_a_small_chain(first):
    proved = 0
    for seed in range(first, first + 100):
        rng = random.Random(seed)
        claim, holds = random_comparison(rng, 2 if seed % 3 == 0 else 1)
        structure = rng.choice([None, "unichain", "irreducible"])
        if structure:
            claim, holds = f"assume {structure}; {claim}", holds | (table()[structure] == 0)
        if rng.random() < 0.4:
            hypothesis, is_met = random_comparison(rng, 0)
            claim, holds = f"assume {hypothesis}; {claim}", holds | ~is_met
        # The test is of the least size on which it fails.
        most = int(table()["states"][~holds].min(initial=4))
        states = proved_states(claim, most if most < 4 else 2)
        assert states < most, claim
        proved += states >= 2
    assert proved > 0


@pytest.mark.parametrize("lemma", LEMMAS, ids=lambda lemma: lemma["name"])
def test_a_lemma_is_proved_and_its_false_neighbour_is_not(lemma, tmp_path):
    file = tmp_path / "proof.json"
    assert proved_states(lemma["claim"], 2, certificate=file) == 2
    assert uc.verify(file)
    neighbour = lemma["claim"].replace(*lemma["false_with"])
    assert proved_states(neighbour, 2) < 2
    document = json.loads(file.read_text())
    document["claim"]["text"] = neighbour
    file.write_text(json.dumps(document))
    assert not uc.verify(file)


@pytest.mark.parametrize("name", ["tvr-nonexpansive", "avg-td-curvature", "npg-closed-form"])
def test_a_lemma_is_proved_for_three_states(name):
    assert proved_states(next(one["claim"] for one in LEMMAS if one["name"] == name), 3) == 3


@pytest.mark.parametrize("claim", [
    "grad_J == d * pi * Adv", "kemeny >= 0", "assume unichain; d / d == 1", "P / P == 1",
    "for g in [0, 1]; V_discounted(g) >= 0", "assume unichain; max(hitting) - max(hitting) == 0",
    "for x in [0, 1]; x / max(x, J) <= 1"])
def test_a_claim_without_a_value_somewhere_is_not_proved(claim):
    assert proved_states(claim, 2) < 2


@pytest.mark.parametrize("claim", [
    "assume irreducible; d / d == 1", "for x in (0, 1]; assume unichain; x / max(x, J) <= 1",
    "for x, y in [0, 1]; assume x <= y; x * x <= x * y", "assume J > 1/2; 1 / J < 2",
    "assume unichain; J <= J_opt", "for v[state] in [-1, 1]; bellman(v) <= 1 + max(v)",
    "for g in (0, 1); V_opt_discounted(g) >= row_max(r + g * (P_sa @ V_opt_discounted(g)))"])
def test_hypotheses_divisions_and_optima(claim):
    assert proved_states(claim, 2) == 2


def altered(item):
    """Each copy has one number changed."""
    for place, part in enumerate(item):
        changed = altered(part) if isinstance(part, list) else ["7/5" if part != "7/5" else "0"]
        yield from (item[:place] + [other] + item[place + 1:] for other in changed)


@pytest.mark.parametrize("claim, verdict, other", [
    ("assume unichain; span(V) <= C_tar", "refuted", "assume unichain; span(V) <= C"),
    ("assume unichain; span(V) <= C_tar", "refuted", "assume irreducible; span(V) <= C_tar"),
    ("assume unichain; span(V) <= min(C_tar, max(hitting))", "refuted", "span(V) <= max(hitting)"),
    ("assume unichain; span(V) <= kemeny", "proved", "assume unichain; span(V) <= kemeny / 2"),
    ("assume unichain; span(V) <= kemeny", "proved", "span(V) <= kemeny")])
def test_an_altered_certificate_is_rejected(claim, verdict, other, tmp_path):
    file = tmp_path / "claim.json"
    found = uc.check(claim=claim, prove=True, certificate=file,
                     settings={"tries": 3000, "seconds": 1e6, "prove_states": 2})
    assert found.checks[0].verdict == verdict
    assert verdict in uc.verify(file).statement
    document = json.loads(file.read_text())
    copies = [{**document, "witness": witness} for witness in altered(document["witness"])]
    for copy in [{**document, "claim": {**document["claim"], "text": other}}, *copies]:
        file.write_text(json.dumps(copy))
        assert not uc.verify(file)
