"""A stored run of a Python learner is reused only under the same version and source."""

import importlib
import itertools
import os
import subprocess
import sys

import pytest

import unichain as uc

pytestmark = pytest.mark.filterwarnings("error")

#: One state, where action 1 pays 1. Ten steps of action 0 have a regret of 10.
BANDIT = uc.Model([[[1], [1]]], [[0, 1]])
LEARNER = """
import functools
import unichain as uc
{above}
class Mine({base}):
    version = {version}
    {inside}
    def act(self, state, actions):
        return int({action})
"""


def learner(action, above="", inside="", base="uc.Learner", version=1):
    return LEARNER.format(action=action, above=above, inside=inside, base=base, version=version)


#: In each, `$` is the action that the learner ends up taking.
EDITS = {
    "method": learner("$"),
    "version": learner("ACTION", "ACTION = $", version="$"),
    "class attribute": learner("self.action", inside="action = $"),
    "attribute of a base": learner("self.action", "class B(uc.Learner): action = $", base="B"),
    "property": learner("self.action", inside="action = property(lambda self: $)"),
    "cached property": learner("self.a", inside="a = functools.cached_property(lambda self: $)"),
    "static method": learner("self.pick()", inside="pick = staticmethod(lambda: $)"),
    "class method": learner("self.pick()", inside="pick = classmethod(lambda cls: $)"),
    "cached method": learner("self.pick()", inside="pick = functools.cache(lambda self: $)"),
    "default": learner("self.pick()", "A = $", "def pick(self, action=A): return action"),
    "closure": learner("self.pick()", "A = $", "pick = (lambda a: lambda self: a)(A)"),
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes the user's module, and imports it as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    # Python knows a file by its size and time, so each text gets another size.
    padding = itertools.count()

    def write_and_import(source, action=0):
        (tmp_path / "mine.py").write_text(source.replace("$", str(action)) + "#" * next(padding))
        sys.modules.pop("mine", None)
        importlib.invalidate_caches()
        return importlib.import_module("mine").Mine

    yield write_and_import
    sys.modules.pop("mine", None)


def sweep(kind, folder, **options):
    return uc.sweep({"models": [BANDIT], "learners": [kind], "steps": [10], "seeds": 1},
                    out=folder / "out", **options)


def sweep_anew(kind, folder):
    with pytest.warns(UserWarning, match="leave its tables"):
        result = sweep(kind, folder)
    assert result.computed == 1
    return result


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_gives_new_runs(edit, load, tmp_path):
    assert sweep(load(EDITS[edit], 0), tmp_path).runs[0].regret == 10
    assert sweep(load(EDITS[edit], 0), tmp_path).computed == 0
    assert sweep_anew(load(EDITS[edit], 1), tmp_path).runs[0].regret == 0


def in_new_process(program, folder, **variables):
    return subprocess.check_output(
        [sys.executable, "-B", "-c", "import unichain as uc\n" + program], cwd=folder,
        encoding="utf-8", env={**os.environ, **variables}).split()


def test_every_process_finds_the_same_identity(tmp_path):
    for place, source in enumerate(EDITS.values()):
        (tmp_path / f"mine{place}.py").write_text(source.replace("$", "0"))
    program = (f"for place in range({len(EDITS)}):\n"
               "    kind = __import__(f'mine{place}').Mine\n"
               "    print(uc.learn('ring', kind, steps=1).settings.code)")
    first, second = (in_new_process(program, tmp_path, PYTHONHASHSEED=seed) for seed in "12")
    assert len(set(first)) == len(EDITS)
    assert dict(zip(EDITS, first)) == dict(zip(EDITS, second))


def test_the_rest_of_the_file_does_not_count(load, tmp_path):
    assert sweep(load(learner(0)), tmp_path).computed == 1
    assert sweep(load(learner(0, above="SEEDS = 8\n\n")), tmp_path).computed == 0


def test_without_a_version_runs_are_computed_again_and_the_old_ones_kept(load, tmp_path):
    source = learner("ACTION", "ACTION = $", version=None)
    assert sweep(load(source, 0), tmp_path).runs[0].regret == 10
    assert sweep_anew(load(source, 1), tmp_path).runs[0].regret == 0
    assert len(list((tmp_path / "out/runs").iterdir())) == 2


def test_code_without_a_source_is_computed_again(tmp_path):
    names = {"__name__": "typed"}
    exec(learner(0), names)
    sweep(names["Mine"], tmp_path)
    sweep_anew(names["Mine"], tmp_path)


def test_runs_of_the_old_code_are_not_stored_under_an_edited_file(load, tmp_path):
    old = load(EDITS["method"], 0)
    (tmp_path / "mine.py").write_text(EDITS["method"].replace("$", "1") + "#" * 99)
    assert sweep(old, tmp_path).runs[0].regret == 10
    assert sweep_anew(load(EDITS["method"], 1), tmp_path).runs[0].regret == 0


def test_shards_need_a_version(load, tmp_path):
    with pytest.raises(uc.InputError, match="'Mine' needs a `version`"):
        sweep(load(learner(0, version=None)), tmp_path, shard=(0, 2))
    assert sum(sweep(load(learner(0)), tmp_path, shard=(i, 2)).computed for i in (0, 1)) == 1
