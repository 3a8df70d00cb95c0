"""Coq accepts the files of --coq, and rejects each once its statement is made false."""

import os
import shutil
import subprocess

import pytest

import unichain as uc

needs_coq = pytest.mark.skipif(not shutil.which("coqc"), reason="it needs coqc")

# A claim, a part of its statement, and what makes the statement false in that part's place.
PROOFS = [
    ("assume unichain; span(V) <= kemeny * span(r)", "* span_r", "* span_r / 2"),
    ("assume irreducible; hitting @ d == kemeny", "@ d == kemeny", "@ d == 2 * kemeny"),
    ("for g in (0, 1); V_discounted(g) <= 1 / (1 - g)", "<= 1 / (1 - g')", "<= 1"),
    ("for v[state] in [-1, 1]; assume unichain; d @ (P @ v)^2 <= d @ v^2",
     "<= d @ power v' 2", "<= d @ power v' 2 / 2"),
    ("for v[state] in [0, 1]; for t in 1..1; assume max(v) > 0; (v / max(v))^t <= 1", "<= 1",
     "< 1"),
]
COUNTEREXAMPLES = [
    ("assume unichain; span(V) <= C_tar", "span V <= C_tar", "span V <= 2 * max (abs V)"),
    ("assume irreducible, aperiodic; t_mix <= 2", "aperiodic P", "~ aperiodic P"),
    ("assume unichain; F @ Adv == 2 * grad_J", "== 2 * grad_J", "== grad_J"),
    ("for g in (0, 1); V_opt_discounted(g) <= V_discounted(g)",
     "V_opt_discounted <= V_discounted", "V_discounted <= V_opt_discounted"),
    ("assume classes > 1; span(V) <= O(ergodicity - 1)", "1 < classes", "classes == 1"),
]


def check(path, claim, states=0):
    proving = ["--prove", "--set", "tries=0", "--set", f"prove_states={states}"] if states else []
    return subprocess.run([os.environ["UNICHAIN"], "check", "--claim", claim, "--coq", path,
                           *proving], capture_output=True, encoding="utf-8")


def errors_of(path):
    done = subprocess.run(["coqc", "-noglob", path.name], cwd=path.parent, capture_output=True,
                          encoding="utf-8")
    assert (done.returncode == 0) == (done.stderr == ""), done.stderr
    return done.stderr


@needs_coq
@pytest.mark.parametrize("states, claim, true, false",
                         [(2, *one) for one in PROOFS] + [(0, *one) for one in COUNTEREXAMPLES])
def test_coq_accepts_a_statement_only_while_it_is_true(tmp_path, states, claim, true, false):
    path = tmp_path / "claim.v"
    note = " ".join(check(path, claim, states).stdout.split())
    text = path.read_text("utf-8")
    assert ("Coq covers every model of up to 2 states" if states else "Coq has a counter") in note
    assert "Admitted" not in text and "Axiom" not in text
    assert errors_of(path) == ""

    start = text.rindex("Definition statement")
    end = text.index("Theorem", start)
    before, found, after = text[:end].rpartition(true)
    assert found and len(before) > start
    changed = before + false + after
    path.write_text(changed + text[end:], "utf-8")
    # An error in the statement's own lines would only show that it is misspelt.
    line = int(errors_of(path).split("line ")[1].split(",")[0])
    assert line > changed.count("\n")


@needs_coq
def test_a_claims_comments_and_names_stay_text(tmp_path):
    path = tmp_path / "claim.v"
    check(path, '# *) Fail. (*) " é (\nfor fun, max_ in [0, 1]; let Qed = fun * J; Qed >= max_')
    assert errors_of(path) == ""


@pytest.mark.parametrize("claim, states, cause", [
    ("norm2(d) <= 1/2", 0, "a root"),
    ("hitting <= 3", 0, "an infinite hitting"),
    ("assume communicating; diameter <= 3", 0, "diameter"),
    ("assume communicating; J <= J_opt", 1, "a proof about J_opt"),
])
def test_a_refusal_names_what_coq_cannot_be_given(tmp_path, claim, states, cause):
    assert "Coq cannot be given " + cause in check(tmp_path / "claim.v", claim, states).stderr
    assert not (tmp_path / "claim.v").exists()


def test_python_writes_the_file_of_one_claim(tmp_path):
    uc.check(claim="J <= 0", coq=tmp_path / "claim.v")
    assert "Theorem refuted" in (tmp_path / "claim.v").read_text("utf-8")
    with pytest.raises(uc.InputError, match="exactly one"):
        uc.check(claim=["J <= 0", "J >= 1"], coq=tmp_path / "claim.v")
