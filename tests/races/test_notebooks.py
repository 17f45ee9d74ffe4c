"""A notebook as the check, and notebooks without their outputs."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

import jupyter_orca as orca
from jupyter_orca.notebooks.metrics import reported
from tests.races.views import shown
from tests.support import commit, git, write
from tests.support.races import files_of, run_race, set_error

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def ran(source, text, **fields):
    output = new_output("stream", name="stdout", text=text)
    return new_code_cell(source, outputs=[output], execution_count=1, **fields)


def notebook(*cells):
    return nbformat.writes(new_notebook(cells=list(cells)))


def test_a_notebook_is_the_check(repo, home):
    cells = [
        new_code_cell("import model, sys; print('on', sys.prefix)"),
        new_code_cell("{'rmse': model.ERROR, 'rows': 3}"),
        new_code_cell(f"display({{'image/png': {PIXEL!r}}}, raw=True)"),
        ran("", '{"rmse": 0}', metadata={"tags": ["skip-execution"]}),
    ]
    commit(repo, {"the check.ipynb": notebook(*cells)})
    scripts = {
        "good": set_error(4),
        "broken": set_error("1 / 0"),
        "killed": "echo 'import os; os.kill(os.getpid(), 9)' > model.py",
    }
    race = run_race(home, scripts, check="the check.ipynb", minimize="rmse", max_checks=2)
    view = shown(race)
    good, broken, killed = view.lanes
    assert (view.baseline.score, good.metrics) == (10, {"rmse": 4, "rows": 3})
    assert view.protected == ["the check.ipynb"]
    assert "Cell 1 raised ZeroDivisionError" in broken.detail
    assert "out of memory" in killed.detail
    assert f"on {home}" in race["good"].log().text
    assert "orca-notebook 'the check.ipynb'" in orca.races.prompts(race, "good")[0].text
    race.pick("good")
    orca.trash.empty()
    [plot] = orca.races.plots(race, "good")
    assert (good.plots, plot.cell, base64.b64decode(plot.data)) == (1, 3, base64.b64decode(PIXEL))


def test_a_timed_notebook_that_does_less_is_flagged(repo, home, tmp_path):
    def version(*sources):
        return notebook(*map(new_code_cell, ("%time object()", *sources)))

    commit(repo, {"n.ipynb": version("total = sum(range(100))", "total")})
    versions = {
        "same": version("total = 99 * 50", "total"),
        "samples": version("total = sum(range(10))", "total"),
        "deletes": version("# total = sum(range(100))", "4950"),
    }
    write(tmp_path, versions)
    scripts = {name: f"cp {tmp_path / name} n.ipynb" for name in versions}
    check = "orca-notebook --timed ./n.ipynb"
    race = run_race(home, scripts, check=check, minimize="seconds", protect=[], max_checks=2)
    assert [lane.flags for lane in shown(race).lanes] == [
        [],
        ["Its cells show other results than the baseline's. Compare the two logs."],
        ["Removed or emptied cells that the check runs: n.ipynb."],
    ]


@pytest.mark.parametrize(
    ("text", "metrics"),
    [
        ("{'a': np.float64(0.5),\n 'b': -2, 'c': 'x'}", {"a": 0.5, "b": -2, "c": None}),
        ("{'a': np.float64(-inf)}", {"a": float("-inf")}),
        ('{"a": 1}', {"a": 1}),
        ("{'a': 1, 'model': <Net object at 0x7f>}", {"a": 1, "model": None}),
        ("defaultdict(<class 'float'>, {'a': 1})", {"a": 1}),
        ("OrderedDict([('a', 1)])", {"a": 1}),
        ("OrderedDict([('bias', tensor([1., 2.]))])", None),
        ("{1, 2}", None),
        ("{<Axes>}", None),
    ],
)
def test_metrics_in_an_output(text, metrics):
    assert reported({"output_type": "execute_result", "data": {"text/plain": text}}) == metrics


def test_the_last_metrics_that_a_cell_prints_count_whatever_follows():
    text = '{"a": 1}\n{\n  "a": 2,\n  "b": {"c": 3}\n}\nSaved {the} model.\n'
    found = reported({"output_type": "stream", "name": "stdout", "text": text})
    assert found == {"a": 2, "b": {"c": 3}}


@pytest.mark.parametrize(
    ("source", "last_line"),
    [
        ("pprint({'a': 2, 'b': 3}, width=9); print('   precision')", '{"a": 2, "b": 3}'),
        ("print('go'); display({'rate': 1}); print(1, end='\\r'); print({'a': 2})", '{"a": 2}'),
        ("print(\"{'a': 2, 'rows':    x\\n0  1}\")", "The last dict can't be read."),
    ],
)
def test_an_earlier_dict_never_counts_for_the_last(tmp_path, source, last_line):
    first = "from pprint import pprint; print({'a': 1})"
    write(tmp_path, {"n.ipynb": notebook(new_code_cell(first), new_code_cell(source))})
    command = [sys.executable, "-m", "jupyter_orca.notebooks.run", tmp_path / "n.ipynb"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines()[-1].startswith(last_line)


def test_outputs_survive_a_rename_and_repaired_cell_ids(repo, home):
    text = notebook(ran("x = 1", "PRIVATE 1", id="a"), ran("y = 1", "PRIVATE 2", id="b"))
    twins = text.replace('"id": "b"', '"id": "a"').replace("x = 1", "z = 1")
    write(repo, {"old.ipynb": text, "twins.ipynb": twins})
    script = """mv old.ipynb new.ipynb; sed -i '0,/"id": "a"/s//"id": "c"/' twins.ipynb"""
    run_race(home, script, strip_outputs=True).pick("a")
    for name in ("new.ipynb", "twins.ipynb"):
        cells = json.loads((repo / name).read_text())["cells"]
        assert [out["text"] for cell in cells for out in cell["outputs"]] == [
            ["PRIVATE 1"],
            ["PRIVATE 2"],
        ]


@pytest.mark.parametrize("filtered", [False, True])
def test_outputs_stay_out_of_lanes_and_in_the_users_files(repo, home, tmp_path, filtered):
    if filtered:
        git(repo, "config", "filter.quiet.clean", "sed s/PRIVATE/-/")
        commit(repo, {".gitattributes": "*.ipynb filter=quiet\n"})
    text = notebook(ran("x = 1", "PRIVATE 1", id="a"), ran("y = 1", "PRIVATE 2", id="b"))
    commit(repo, {"edited.ipynb": text, "KEPT.IPYNB": text, "deleted.ipynb": text + "\n"})
    write(repo, {"untracked.ipynb": text.replace("\n", "\r\n")})
    before = files_of(repo)
    script = "sed -i 's/y = 1/y = 2/' edited.ipynb; rm deleted.ipynb"
    script += f"; git log --all -p > {tmp_path}/seen"
    race = run_race(home, script, strip_outputs=True)
    lane = Path(race["a"].path)
    assert "PRIVATE" not in str(files_of(lane)) + (tmp_path / "seen").read_text()
    assert [file.path for file in race["a"].diff().files] == ["deleted.ipynb", "edited.ipynb"]
    assert race.notes == []
    assert orca.worktrees.conflicts(race["a"]) == []
    race.pick("a")
    assert race.landing.committed
    assert (repo / "edited.ipynb").read_text() == text.replace("y = 1", "y = 2")
    assert all(files_of(repo)[name] == before[name] for name in ("KEPT.IPYNB", "untracked.ipynb"))
    race.undo()
    assert files_of(repo) == before
    assert json.loads((lane / "KEPT.IPYNB").read_text())["cells"][0]["outputs"] == []
