"""Runs the manual's examples, page by page, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = Path(os.environ["UNICHAIN"])


def blocks(page):
    """The language, the file name that may follow it, and the text."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [
        pytest.param(page, id=page.name) for page in PAGES
        if any(block[0] == language for block in blocks(page))])


def is_near(word, other):
    if re.fullmatch(r"≈-?\d[-\d.e+]* -?\d[-\d.e+]*", f"{word} {other}"):
        return abs(float(other) / float(word[1:]) - 1) <= 0.25
    return word == other


def is_printed_as(shown, printed):
    """Three dots end a line early, and a word such as ≈0.04 may be off by a quarter."""
    words, actual = shown.split(), printed.split()
    if words[-1] == "...":
        words, actual = words[:-1], actual[:len(words) - 1]
    return len(words) == len(actual) and all(map(is_near, words, actual))


def run_session(text):
    """Each line shown must be printed, in that order. A line of dots stands for any others.

    A command must show something. It must succeed, unless it ends in a comment like `# status 1`.
    """
    for entry in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, *shown = entry.splitlines()
        done = subprocess.run(
            command.replace("scripts/run", "unichain"), shell=True, capture_output=True,
            encoding="utf-8", env={**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"})
        status = re.search(r"# status (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stderr}"
        assert set(shown) - {"..."}, f"{command} shows no result"
        printed = iter(done.stdout.splitlines())
        for line in shown:
            assert line == "..." or any(is_printed_as(line, one) for one in printed), \
                f"{command}\n{line}\n{done.stdout}"


@pages_with("console")
def test_the_commands_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, name, text in blocks(page):
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "console":
            run_session(text)


def as_shown(value, shown, about):
    """For `print(x)  # 0.744`, x must round to that. `# about 40` may be off by a quarter."""
    if about:
        assert value == pytest.approx(float(shown), rel=0.25)
    else:
        assert round(value, len(shown.partition(".")[2])) == float(shown)


@pages_with("python")
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"as_shown": as_shown}
    for language, _, text in blocks(page):
        if language == "python":
            if "import gymnasium" in text:
                pytest.importorskip("gymnasium", reason="the page's Gymnasium example needs it")
            printed = r"print\((.*)\) +# (about )?(-?[\d.]+).*"
            exec(re.sub(printed, r"as_shown(\1, '\3', '\2')", text), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-")
                              for one in headings]


def test_the_generated_tables_are_current(tmp_path):
    written = {name: (ROOT / "docs" / name).read_text("utf-8")
               for name in ["statements.md", "quantities.md", "lemmas.md"]}
    for name, text in written.items():
        shortened = re.sub(r"^\| (lemma-|`C_|`bias-).*\n", "", text, flags=re.M)
        (tmp_path / name).write_text(shortened, "utf-8")
    subprocess.run([sys.executable, ROOT / "scripts/doc_tables.py", "--program", PROGRAM,
                    "--docs", tmp_path], check=True)
    assert {name: (tmp_path / name).read_text("utf-8") for name in written} == written
