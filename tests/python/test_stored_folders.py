"""What each release stored opens whole. Both stamped their folders 0.1.0."""

import csv
import shutil
from pathlib import Path

import pytest

import unichain as uc

DATA = Path(__file__).resolve().parents[1] / "data"
#: The first release wrote the first folder. The second has what the next release added.
FOLDERS = ["results-1", "results-1-figures"]


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_opens_and_plots_with_its_numbers_unchanged(name, tmp_path):
    folder = Path(shutil.copytree(DATA / name, tmp_path / name))
    assert not uc.plot(folder).warnings
    assert (folder / "figures/regret-pump-power-0-2.pdf").stat().st_size > 0
    stored = [float(row["regret"]) for row in rows_of(DATA / name / "runs.csv")]
    assert len(stored) == 8 and list(uc.load(folder)["runs"]["regret"]) == stored


def test_its_figure_file_frontier_forecast_and_claim_still_serve(tmp_path):
    folder = Path(shutil.copytree(DATA / FOLDERS[1], tmp_path / "results"))
    uc.plot(folder)
    for name in ("main", "frontier-pump-power-0-2", "forecast-peak-interior", "span-sides"):
        assert rows_of(folder / f"figures/{name}.csv")
    assert (folder / "tables/final.tex").stat().st_size > 0
    for given in ({"claim": folder / "span.claim"},
                  {"claim": folder / "span.claim", "model": folder / "instances/span.json"}):
        assert uc.check(**given).checks[0].verdict == "refuted"
