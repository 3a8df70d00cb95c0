import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pdf_measures import fonts_of, line_widths, text_sizes

ROOT = Path(__file__).resolve().parents[2]
PAPER = ROOT / "examples/paper"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_the_example_paper_takes_40_lines_and_compiles(tmp_path):
    pytest.importorskip("gymnasium")
    pytest.importorskip("numba")
    assert len((PAPER / "experiment.py").read_text().splitlines()) <= 40
    subprocess.run([PAPER / "build.sh", tmp_path], check=True,
                   env={**os.environ, "PYTHON": sys.executable})
    for columns in ("onecolumn", "twocolumn"):
        log = (tmp_path / f"{columns}.log").read_text(errors="replace")
        assert "Overfull" not in log and "undefined" not in log
    assert not re.search("Type 3|Identity-H", fonts_of(tmp_path / "twocolumn.pdf"))
    assert min(text_sizes(tmp_path / "twocolumn.pdf")) >= 9
    assert min(line_widths(tmp_path / "twocolumn.pdf")) >= 0.499


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_the_note_has_four_pages_at_most_and_the_certificates_that_it_names(tmp_path):
    subprocess.run([ROOT / "scripts/note", tmp_path], check=True)
    log = (tmp_path / "note.log").read_text(errors="replace")
    assert "Overfull" not in log and re.search(r"\([1-4] pages", log.replace("\n", ""))
    named = re.findall(r"\\texttt\{([\w-]+\.json)\}", (ROOT / "docs/note/note.tex").read_text())
    assert sorted(named) == sorted(path.name for path in tmp_path.glob("*.json"))
