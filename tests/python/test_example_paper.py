import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAPER = Path(__file__).resolve().parents[2] / "examples/paper"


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
