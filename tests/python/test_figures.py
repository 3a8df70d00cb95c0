"""The numbers that each kind of panel and table shows, against the runs and closed forms."""

import csv
import pathlib
import re
import shutil
import subprocess
import xml.etree.ElementTree as xml

import numpy as np
import pytest
from scipy import stats

import unichain as uc
from pdf_measures import fonts_of, line_widths, text_sizes

ROOT = pathlib.Path(__file__).parents[2]
HOSTILE = ["budget $50", "plant #1", "a_b^{c}\\U+0041 @x & ~y", "`touch ran`\"'", "<script>%s 1e3",
           "Wałęsa", "[x]--"]
pytestmark = pytest.mark.filterwarnings("ignore")
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")

# Reward 1 for each unit of power, up to the 2/3 of the time that the pump can be full.
PUMP = uc.Model(np.array([[[1, 0], [0, 1]], [[0.5, 0.5], [0, 0]]]), reward=[[0, 0], [1, 0]],
                layout="sas", constraints=[uc.Constraint("power", [[0, 1], [0, 0]], at_most=0.2)],
                name="pump", actions=["wait", "fill"])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    uc.sweep({"steps": [1000, 4000], "seeds": 4, "models": [PUMP, "queue"],
              "learners": ["uniform", "optimal", {"name": "pdnac-warm", "label": "warm",
                                                  "set": {"tighten": [0, 4]}}]}, out=folder)
    uc.solve(PUMP, frontier="power", policies="uniform", out=folder)
    uc.solve("grid:size=3", out=folder)
    check = uc.check(only="lemma-25", out=folder)
    forecast = uc.forecast("jackpot", steps=[1e3, 1e4], seeds=0, out=folder)
    panels = {
        "regret": {"show": "regret", "learners": ["optimal", "uniform"], "steps": 1000},
        "worst": {"show": "violation", "model": "queue"},
        "value": {"show": "policy_value", "learners": "uniform"},
        "multiplier": {"show": "multiplier"},
        "horizon": {"show": "regret", "against": "T", "guides": {"slope": 1, "x": 1, "y": 2}},
        "setting": {"show": "violation", "against": "tighten"},
        "frontier": {"show": "frontier", "learners": "optimal"},
        "policy": {"show": "policy"}, "occupancy": {"show": "occupancy"},
        "corner": {"show": "policy", "which": "corner 2"},
        "map": {"show": "occupancy", "model": "grid:size=3"},
        "seeds": {"show": "regret", "seeds": True}, "exponent": {"show": "violation_exponent"},
        "learned": {"show": "policy", "which": "uniform"},
        "check": {"show": "check", "which": "lemma-25"},
        "forecast": {"show": "forecast", "model": "jackpot"}}
    uc.plot(folder, learners="uniform", models="pump", figure={
        "model": "pump", "width": 3.33,
        "figures": [{"name": name, "panels": panel} for name, panel in panels.items()],
        "tables": {"name": "final", "model": "queue", "show": ["regret", "violation"]}})
    return folder, uc.load(folder), (check, forecast)


def drawn(folder, name, series):
    with open(folder / "figures" / f"{name}.csv", encoding="utf-8") as file:
        return np.array([[float(cell or "nan") for cell in row[1:]]
                         for row in csv.reader(file) if row[0] == series])


def where(table, column, **wanted):
    keep = np.all([table[key] == value for key, value in wanted.items()], axis=0)
    return table[column][keep]


def test_a_curve_is_the_mean_of_the_runs_with_students_band(stored):
    folder, tables, _ = stored
    runs = where(tables["curves"], "regret", model="pump", learner="uniform", steps=1000)
    runs = runs.reshape(4, 100)
    half = 1.46 * stats.t.ppf(0.975, 3) * runs.std(axis=0, ddof=1) / 2
    mean = runs.mean(axis=0)
    np.testing.assert_allclose(drawn(folder, "regret", "uniform").T,
                               [np.arange(10, 1001, 10), mean, mean - half, mean + half], atol=1e-9)
    assert len(drawn(folder, "regret", "warm tighten=0")) == 0


def test_several_constraints_show_the_worst_in_scaled_units(stored):
    folder, tables, _ = stored
    # The largest margins are 4 for service, 6 - 10·0.2, and 1.28 for flow, 2 - 8·0.3².
    means = [where(tables["curves"], "violation", model="queue", learner="uniform", steps=4000,
                   constraint=name).reshape(4, 100).mean(axis=0) / unit
             for name, unit in [("service", 4), ("flow", 1.28)]]
    np.testing.assert_allclose(drawn(folder, "worst", "uniform")[:, 1], np.max(means, axis=0))


def test_a_trace_and_a_multiplier_run_to_the_horizon(stored):
    folder = stored[0]
    value = drawn(folder, "value", "uniform")
    assert value[-1, 0] == 4000
    np.testing.assert_allclose(value[:, 1], 0.5)
    step, mean, low, high = drawn(folder, "multiplier", "warm tighten=0").T
    assert step[-1] == 4000 and (low <= mean + 1e-12).all() and (mean <= high + 1e-12).all()
    assert (high > low).any()
    np.testing.assert_allclose(drawn(folder, "multiplier", "λ*")[:, 1], 2)


def test_points_against_the_horizon_and_against_a_setting(stored):
    folder, tables, _ = stored
    np.testing.assert_allclose(drawn(folder, "horizon", "uniform")[:, :2], [
        [steps, where(tables["runs"], "regret", model="pump", learner="uniform",
                      steps=steps).mean()] for steps in (1000, 4000)])
    guide = drawn(folder, "horizon", "guide")
    np.testing.assert_allclose(guide[:, 1], 2 * guide[:, 0])
    np.testing.assert_allclose(drawn(folder, "setting", "warm")[:, :2], [
        [value, where(tables["runs"], "violation", model="pump", steps=4000,
                      learner=f"warm tighten={value}").mean() / 4000] for value in (0, 4)])


def test_the_frontier_has_its_corners_and_the_policies_as_points(stored):
    folder, tables, _ = stored
    np.testing.assert_allclose(drawn(folder, "frontier", "optimum")[:, :2],
                               [[0, 0], [1 / 3, 2 / 3]], atol=1e-12)
    np.testing.assert_allclose(drawn(folder, "frontier", "policy uniform")[0, :2], [0.25, 0.5])
    violation, reward = (where(tables["runs"], column, model="pump", learner="optimal",
                               steps=4000).mean() / 4000 for column in ("violation", "reward"))
    np.testing.assert_allclose(drawn(folder, "frontier", "optimal")[0, :2],
                               [0.2 + violation, reward])


@pytest.mark.parametrize("criterion", [{}, {"discount": 0.9}])
def test_each_corner_is_attained_by_its_stored_policy(criterion, tmp_path):
    result = uc.solve("queue", frontier="flow", out=tmp_path, **criterion)
    assert len(result.policy_files) == 1 + len(result.frontier) > 3
    for corner, file in zip(result.frontier, result.policy_files[1:]):
        for policy in (corner.policy, file):
            reached = uc.analyze("queue", policy, **criterion)
            assert reached.average_reward == pytest.approx(corner.optimal_reward)
            assert reached.constraints[1].value == pytest.approx(corner.bound, abs=1e-8)


def test_pictures_of_a_policy(stored):
    folder = stored[0]
    np.testing.assert_allclose(drawn(folder, "policy", "fill")[:, :2], [[0, 1 / 3]])
    np.testing.assert_allclose(drawn(folder, "policy", "wait")[:, :2], [[0, 2 / 3], [1, 1]])
    np.testing.assert_allclose(drawn(folder, "corner", "fill")[:, :2], [[0, 1]])
    np.testing.assert_allclose(drawn(folder, "occupancy", "occupancy")[:, 1], [0.6, 0.4])
    with open(folder / "figures/map.csv", encoding="utf-8") as file:
        cells = sorted((float(y), float(x), float(share))
                       for _, x, y, _, _, share in list(csv.reader(file))[1:])
    np.testing.assert_allclose([cell[2] for cell in cells],
                               uc.analyze("grid:size=3", "optimal").stationary, atol=1e-12)


def test_a_check_and_a_forecast_are_panels(stored):
    folder, _, (check, forecast) = stored
    with open(folder / "figures/check.csv", encoding="utf-8") as file:
        sides = {row[2]: float(row[1]) for row in csv.reader(file) if row[0] == "rhs"}
    assert sides == {f"{one.model}, {one.form}": one.rhs for one in check.checks}
    np.testing.assert_allclose(drawn(folder, "forecast", "schedule=tuned")[:, 1],
                               [one.peak / one.steps for one in forecast.horizons])


def test_a_table_has_a_column_for_each_constraint_and_marks_paired_ties(stored):
    folder, tables, _ = stored
    lines = (folder / "tables/final.md").read_text("utf-8").splitlines()
    header, _, *rows = [line.split("|")[1:-1] for line in lines if line.startswith("|")]
    assert "service" in header[2] and "flow" in header[3]
    regrets = {row[0].strip(): where(tables["runs"], "regret", model="queue", steps=4000,
                                     constraint="flow", learner=row[0].strip()) for row in rows}
    best = min(regrets.values(), key=np.mean)
    ties = [runs is best or stats.ttest_rel(runs, best).pvalue >= 0.05 for runs in regrets.values()]
    assert ["**" in row[1] for row in rows] == ties and not all(ties)


def test_a_pdf_has_the_width_that_was_asked_for(stored):
    box = re.search(rb"/MediaBox ?\[ ?0 0 ([\d.]+)", (stored[0] / "figures/map.pdf").read_bytes())
    assert float(box[1]) == pytest.approx(3.33 * 72, abs=1e-6)


def test_the_first_page_answers_three_questions_and_its_links_lead_somewhere(stored):
    page, details = ((stored[0] / name).read_text("utf-8")
                     for name in ("index.html", "details.html"))
    marks = ["Do the bounds hold?", "Satheesh and Aggarwal", "Lemma 25 needs", "true regret?",
             "uniform has a scaled excess", "is 0.4, with", "Which figures go in the paper?"]
    assert [page.index(mark) for mark in marks] == sorted(page.index(mark) for mark in marks)
    assert page.count("<img") == 8 < details.count("<img")
    for path, anchor in re.findall(r'href="([^"#]*)#?([^"]*)"', page + details):
        assert (stored[0] / path).exists() and (not anchor or f'id="{anchor}"' in details)


def test_growth_is_on_log_log_axes_and_a_signed_sum_is_not(stored):
    uc.plot(stored[0], learners="uniform", figure={"name": "slopes", "panels": [
        {"show": "scaled_excess", "model": model} for model in ("pump", "queue")]})
    script = (stored[0] / "figures/slopes.gp").read_text("utf-8")
    assert "logscale y" in script and re.search(r"uniform \(\$\S+\$?.*, .*\$\S+\)", script.replace(
        "{", "").replace("}", ""))
    with open(stored[0] / "figures/slopes.csv", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    for name, slope in [("slope 1/2", 0.5), ("slope 1", 1)]:
        first, last = [float(row[4]) for row in rows if row[1:3] == ["1", name]]
        assert last / first == pytest.approx(4**slope)
    for name in ("overview", "worst", "horizon"):
        assert "asinh" not in (stored[0] / f"figures/{name}.gp").read_text("utf-8")


def test_each_seed_a_learned_policy_and_an_exponent_can_be_drawn(stored):
    folder, tables, _ = stored
    seeds = drawn(folder, "seeds", "uniform")
    np.testing.assert_allclose(seeds[:, 1], where(tables["curves"], "regret", model="pump",
                                                  learner="uniform", steps=4000), atol=1e-9)
    assert set(seeds[:, -1]) == {0, 1, 2, 3}
    # The uniform policy fills half of the time that it can, and breaks the bound by 0.05 a step.
    np.testing.assert_allclose(drawn(folder, "learned", "fill")[:, :2], [[0, 0.5]], atol=0.05)
    with open(folder / "figures/exponent.csv", encoding="utf-8") as file:
        slope, = [float(row[2]) for row in csv.reader(file) if row[0] == "uniform"]
    assert slope == pytest.approx(1, abs=0.01)


def test_a_deterministic_policy_of_three_coordinates_looks_deterministic(tmp_path):
    result = uc.solve("network:capacity=3", out=tmp_path)
    uc.plot(tmp_path, figure={"name": "main", "panels": {"show": "policy"}})
    with open(tmp_path / "figures/main.csv", encoding="utf-8") as file:
        mixed = {tuple(row[1:3]) for row in list(csv.reader(file))[1:] if row[5] not in ("1", "")}
    assert len(mixed) <= len(result.randomised_states)


@pytest.mark.parametrize("venue, least", [("aaai-column", 9), ("aaai", 9), ("icml-column", 7)])
def test_a_pdf_meets_its_venues_rules(stored, venue, least):
    uc.plot(stored[0], learners="uniform", models="pump", figure={
        "name": "venue", "width": venue, "model": "queue",
        "panels": [[{"show": "scaled_excess"}], [{"show": "multiplier", "constraint": "flow"}],
                   [{"show": "violation", "constraint": "flow"}]]})
    path = stored[0] / "figures/venue.pdf"
    assert min(text_sizes(path)) >= least - 0.01
    for drawing in (path, path.with_name("venue-tex.pdf")):
        assert min(line_widths(drawing)) >= 0.499
    assert not re.search("Type 3|Identity-H" if "aaai" in venue else "Type 3", fonts_of(path))


def test_learners_are_ranked_by_scaled_excess(tmp_path):
    # In its own units the power is tiny, so breaking its bound would seem to cost nothing.
    model = uc.Model(np.ones((1, 2, 1)), reward=[[0, 1]], layout="sas",
                     constraints=[uc.Constraint("power", [[0, 1e-9]], at_most=1e-10)])
    uc.sweep({"steps": 1000, "seeds": 3, "models": [model], "learners": ["uniform", "optimal"]},
             out=tmp_path)
    uc.plot(tmp_path)
    for name in ("ranking", "regret"):
        text = (tmp_path / f"tables/{name}.md").read_text("utf-8")
        assert text.index("optimal") < text.index("uniform")


@pytest.fixture
def released(tmp_path):
    return pathlib.Path(shutil.copytree(ROOT / "tests/data/results-1", tmp_path / "results"))


def test_the_releases_results_draw_and_a_figure_file_is_kept(released):
    uc.plot(released, figure={"name": "main", "panels": [[{"show": "regret"}],
                                                         [{"show": "multiplier"}]]})
    kept = released / "figure-files/main.json"
    kept.write_text(kept.read_text().replace('"multiplier"', '"violation"'))
    assert not any("main" in warning for warning in uc.plot(released).warnings)
    assert "Violation" in (released / "figures/main.gp").read_text()
    for suffix in (".pdf", ".svg", ".png", ".csv", ".gp", "-wide.pdf", "-tex.tex", "-tex.pdf"):
        assert (released / f"figures/excess-pump-power-0-2{suffix}").stat().st_size > 0
    assert "main.json.bak" in uc.plot(released, figure={
        "name": "main", "panels": {"show": "regret"}}).warnings[-1]
    assert "violation" in kept.with_suffix(".json.bak").read_text()


def test_edits_survive_and_an_edited_script_is_never_run(released):
    uc.plot(released)
    script, table = released / "figures/overview.gp", released / "tables/regret.tex"
    edits = {script: script.read_text() + "system('touch ran')\n", table: "mine"}
    for path, text in edits.items():
        path.write_text(text)
    warning = uc.plot(released).warnings[-1]
    assert "overview.gp" in warning and "regret.tex" in warning
    assert all(path.read_text() == text for path, text in edits.items())
    assert not list(released.rglob("ran"))
    # The release noted nothing of what it wrote.
    shutil.rmtree(released / ".written")
    assert "overview.gp.bak" in uc.plot(released).warnings[-1]
    assert script.with_suffix(".gp.bak").read_text() == edits[script]


@pytest.mark.parametrize("change, named", [
    ({"panels": [[{"show": "regrets"}]]}, r"panels\[0\]\[0\].*regrets.*choose from"),
    ({"panels": {"show": "regret", "model": "ring"}}, "unknown model"),
    ({"panels": {"show": "policy"}}, "--out of solve"), ({"steps": 41}, "10, 40"),
    ({"panels": {"show": "peak"}}, "have no peak"), ({"against": "alpha"}, "alpha"),
    ({"name": "../main"}, "name"), ({"width": "nature"}, "neurips"), ({"colour": 1}, "colour"),
    ({"y": {"range": [1, 1]}}, "y.range"), ({"title": {"latex": "$x"}}, "title.*closing"),
    ({"width": 1, "panels": [{"show": "regret"}] * 4}, "no room"),
    ({"tables": {"name": "t", "show": "speed"}}, "speed")])
def test_a_bad_figure_file_is_refused_before_anything_is_written(released, change, named):
    with pytest.raises(uc.InputError, match=named):
        uc.plot(released, figure={"name": "main", "panels": {"show": "regret"}, **change})
    assert not list(released.glob("figure*"))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    model = uc.Model(np.ones((1, 7, 1)), reward=[range(7)], layout="sas", actions=HOSTILE,
                     constraints=[uc.Constraint(HOSTILE[2], [range(7)], at_most=2.5)],
                     name=HOSTILE[3])
    labels = HOSTILE + ["1e3", "=\U0010fffd"]
    uc.sweep({"steps": 100, "seeds": 2, "models": [model],
              "learners": [{"name": "uniform", "label": label} for label in labels]}, out=folder)
    uc.solve(model, frontier=HOSTILE[2], out=folder)
    return folder, labels, uc.plot(folder, figure={
        "name": "main", "width": 7, "title": HOSTILE[4], "panels": {"show": "regret"},
        "tables": {"name": "final"}})


def test_hostile_names_stay_text(hostile):
    folder, labels, result = hostile
    shown = "".join(xml.parse(folder / "figures/main.svg").getroot().itertext())
    assert all(label in shown for label in labels)
    assert not any("<script" in page.read_text("utf-8") for page in folder.glob("*.html"))
    assert not list(folder.rglob("ran"))
    assert any("no installed font" in warning for warning in result.warnings)
    assert list(uc.load(folder)["runs"]["learner"][::2]) == labels


def typeset(folder, inputs):
    body = "".join(f"\\noindent\\input{{{path.relative_to(folder)}}}\\par\n" for path in inputs)
    (folder / "all.tex").write_text("\\documentclass{article}\\usepackage{graphicx,color,booktabs}"
                                    f"\\begin{{document}}{body}\\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"],
                          cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


@needs_latex
def test_every_table_fits_a_page_and_the_papers_latex_sets_the_figures(stored, hostile):
    for folder in (stored[0], hostile[0]):
        # The others are wider than the class article.
        others = re.compile("wide|main|policy-|overview|growth|slopes|venue")
        typeset(folder, [path for path in folder.glob("*/*.tex") if not others.search(path.name)])


@needs_latex
def test_a_paper_has_no_overfull_box_and_no_small_type(tmp_path):
    subprocess.run([ROOT / "tests/data/paper/build.sh", tmp_path], check=True, capture_output=True)
    for columns in ("onecolumn", "twocolumn"):
        log = (tmp_path / f"{columns}.log").read_text(errors="replace")
        assert "Overfull" not in log and "undefined" not in log
        # The log ends with the fonts that the pages use, each named by its size.
        sizes = re.findall(r"cm[a-z]+(\d+)\.pfb", log.replace("\n", ""))
        assert min(map(int, sizes)) == 7
    scripts = [path.read_text("utf-8") for path in (tmp_path / "results/figures").glob("*.gp")]
    assert scripts and not any("…" in script for script in scripts)


def test_results_load_into_pandas(stored):
    frame = pytest.importorskip("pandas").DataFrame(stored[1]["runs"])
    assert frame.groupby(["model", "learner", "steps"]).seed.nunique().eq(4).all()
    assert frame.regret.dtype == float and frame.steps.dtype == int
